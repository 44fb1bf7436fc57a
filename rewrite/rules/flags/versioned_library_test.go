package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestVersionedLibrary(t *testing.T) {
	bench := ruletest.New(t, `shared libx.so.1 f; object a.o main
		cp a.o k.cubin`)
	bench.Check(&VersionedLibrary,
		ruletest.Case{Line: `nvcc a.o libx.so.1`, Messages: "Don't know what to do with 'libx.so.1'", Want: `=> a.o -Xlinker libx.so.1$`},
		ruletest.Case{Line: `nvcc a.o absent.so.1`, Messages: "Don't know what to do with 'absent.so.1'"},
		ruletest.Case{Line: `nvcc a.o libx.so.1`, Messages: "other"},
		ruletest.Case{Line: `nvcc a.o k.cubin -Xlinker libx.so.1`, Messages: "other", Repaired: true},
	)
}
