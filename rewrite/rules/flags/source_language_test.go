package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestSourceLanguage(t *testing.T) {
	bench := ruletest.New(t, `object a.o main; touch k.cu k.cpp`)
	bench.Check(&SourceLanguage,
		ruletest.Case{Line: `nvcc -x cu a.o k.cu`, Messages: "unrecognized token", Want: `=> a.o k.cu$`},
		ruletest.Case{Line: `nvcc -x cu a.o k.cpp`, Messages: "unrecognized token", Want: `=> -x cu -Xlinker a.o k.cpp$`},
		ruletest.Case{Line: `nvcc -x cu k.cpp`, Messages: "unrecognized token"},
		ruletest.Case{Line: `nvcc a.o k.cu`, Messages: "other"},
		ruletest.Case{Line: `nvcc -x cu -Xlinker a.o k.cu`, Messages: "other"},
	)
}
