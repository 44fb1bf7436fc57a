package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestCommaSplit(t *testing.T) {
	bench := ruletest.New(t, `:`)
	bench.Check(&CommaSplit,
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-z,now a.o`, Messages: "unrecognized option '-Wl'", Want: `=> -Xcompiler '?-Wl\\,-z\\,now`},
		ruletest.Case{Line: `nvcc -Xlinker -Wl,-z,now a.o`, Messages: "unrecognized option '-Wl'", Want: `=> -Xlinker -z -Xlinker now a.o`},
		ruletest.Case{Line: `nvcc -Xcompiler -fsanitize=address,undefined a.o`, Messages: "cannot find undefined", Want: `address\\,undefined`},
		ruletest.Case{Line: `nvcc -Xcompiler -Wl,-s,-O2 a.o`, Messages: "unrecognized option '-Wl'", Want: `^advice: .*either tool`},
		ruletest.Case{Line: `nvcc -Xcompiler '-Wl,-rpath,$HOME' a.o`, Messages: "unrecognized option '-Wl'"},
	)
}
