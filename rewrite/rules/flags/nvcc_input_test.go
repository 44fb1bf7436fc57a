package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestNvccInput(t *testing.T) {
	bench := ruletest.New(t, `:`)
	bench.Check(&NvccInput,
		ruletest.Case{Line: `nvcc -Xlinker a.o`, Messages: "other", Stale: true, Want: `=> -Xlinker a.o \S+/blank.a$`},
		ruletest.Case{Line: `nvcc -Xlinker a.o`, Messages: "No input files specified"},
		ruletest.Case{Line: `nvcc b.o -Xlinker a.o`, Messages: "other", Stale: true},
	)
}
