package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestUnreadableArchive(t *testing.T) {
	bench := ruletest.New(t, `object a.o f; ar rcsT libthin.a a.o; echo 'INPUT(a.o)' >libscript.a
		cp libthin.a libboth.a; shared libboth.so f; archive libplain.a f; cp libscript.a libscript.so`)
	bench.Check(&UnreadableArchive,
		ruletest.Case{Line: `nvcc libthin.a libscript.a`, Messages: "nvlink fatal", Want: `=> \S+/archive.a libscript.a\n.*=> libthin.a -Xlinker libscript.a$`},
		ruletest.Case{Line: `nvcc libthin.a`, Messages: "nvlink fatal: Undefined reference to 'f'"},
		ruletest.Case{Line: `nvcc -L. -lthin`, Messages: "nvlink fatal", Want: `=> -L. \S+/archive.a$`},
		ruletest.Case{Line: `nvcc -L. -lboth`, Messages: "nvlink fatal"},
		ruletest.Case{Line: `nvcc libplain.a libscript.so`, Messages: "nvlink fatal"},
		ruletest.Case{Line: `nvcc libthin.a`, Messages: "collect2"},
	)
}
