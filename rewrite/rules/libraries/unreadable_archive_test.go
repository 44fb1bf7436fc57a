package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestUnreadableArchive(t *testing.T) {
	bench := ruletest.New(t, `object a.o f; ar rcsT libthin.a a.o; echo 'INPUT(a.o)' >libscript.a`)
	bench.Check(&UnreadableArchive,
		ruletest.Case{Line: `nvcc libthin.a libscript.a`, Messages: "nvlink fatal", Want: `=> \S+/archive.a libscript.a\n.*=> libthin.a -Xlinker libscript.a$`},
		ruletest.Case{Line: `nvcc libthin.a`, Messages: "nvlink fatal: Undefined reference to 'f'"},
	)
}
