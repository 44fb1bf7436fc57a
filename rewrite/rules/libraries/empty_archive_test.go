package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestEmptyArchive(t *testing.T) {
	bench := ruletest.New(t, `touch libdl.a libnone.a librt.a; printf '!<arch>\n' >libbare.a`)
	bench.Check(&EmptyArchive,
		ruletest.Case{Line: `nvcc a.o libdl.a libnone.a`, BeforeRun: true, Want: `=> a.o -ldl libnone.a$`},
		ruletest.Case{Line: `nvcc a.o libnone.a librt.a libbare.a`, Messages: "nvlink fatal : Could not open input file 'libnone.a'", Want: `=> a.o -lrt libbare.a$`},
		ruletest.Case{Line: `nvcc a.o -L. -lnone`, Messages: "nvlink fatal : Could not open input file './libnone.a'", Want: `=> a.o -L. -Xlinker -lnone$`},
	)
}
