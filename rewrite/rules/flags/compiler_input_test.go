package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestCompilerInput(t *testing.T) {
	bench := ruletest.New(t, `shared libpack.so pack; object a.o a`)
	bench.Check(&CompilerInput,
		ruletest.Case{Line: `nvcc -dlink a.o -Xcompiler libpack.so,-fPIC`, Messages: "multiple files", Want: `=> -dlink a.o -Xcompiler -fPIC$`},
		ruletest.Case{Line: `nvcc a.o -Xcompiler libpack.so`, Messages: "multiple files", Want: `=> a.o libpack.so$`},
		ruletest.Case{Line: `nvcc a.o -Xcompiler -include,libpack.so`, Messages: "error"},
	)
}
