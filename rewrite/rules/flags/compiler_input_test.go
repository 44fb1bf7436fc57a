package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestCompilerInput(t *testing.T) {
	bench := ruletest.New(t, `shared libpack.so pack; object a.o a
		shared libpack.so.1 one; cp a.o a.bin; archive pack.ar other; touch host.c; echo 'INPUT(a.o)' >libscript.so`)
	bench.Check(&CompilerInput,
		ruletest.Case{Line: `nvcc -dlink a.o -Xcompiler libpack.so,-fPIC`, Messages: "multiple files", Want: `=> -dlink a.o -Xcompiler -fPIC$`},
		ruletest.Case{Line: `nvcc a.o -Xcompiler libpack.so`, Messages: "multiple files", Want: `=> a.o -Xlinker libpack.so$`},
		ruletest.Case{Line: `nvcc a.o -Xcompiler -include,libpack.so`, Messages: "error"},
		ruletest.Case{Line: `nvcc a.o -Xcompiler libpack.so.1,a.bin,pack.ar,libscript.so`, Messages: "multiple files", Want: `=> a.o .*libpack.so.1 .*a.bin .*pack.ar .*libscript.so$`},
		ruletest.Case{Line: `nvcc a.o -Xcompiler host.c`, Messages: "multiple files"},
		ruletest.Case{Line: `nvcc a.o -Xcompiler absent.o`, Messages: "multiple files"},
	)
}

func TestCompilerInputKeepsItsPlaceWhereOrderMatters(t *testing.T) {
	bench := ruletest.New(t, `archive liba.a f; archive libb.a f; object m.o main f`)
	bench.Check(&CompilerInput,
		ruletest.Case{Line: `nvcc m.o -Xcompiler liba.a libb.a`, Messages: "multiple files", Want: `^advice: `},
		ruletest.Case{Line: `nvcc m.o -Xcompiler '-Wl\,--whole-archive,liba.a'`, Messages: "multiple files", Want: `--whole-archive\S*liba.a\S*$`},
	)
}
