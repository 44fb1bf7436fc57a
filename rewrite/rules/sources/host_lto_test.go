package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestHostLTO(t *testing.T) {
	bench := ruletest.New(t, `object fat.o main '' -flto -ffat-lto-objects; object slim.o main '' -flto
		object plain.o main; touch k.cu; archive libslim.a f '' -flto`)
	bench.Check(&HostLTO,
		ruletest.Case{Line: `gcc fat.o`, Messages: "symbol fatbinData is already defined; collect2", Want: `=> fat.o -fno-lto$`},
		ruletest.Case{Line: `gcc slim.o`, Messages: "symbol fatbinData is already defined; collect2", Want: `^advice: slim.o holds`},
		ruletest.Case{Line: `nvcc -Xcompiler -flto k.cu`, Messages: "symbol fatbinData is already defined; collect2", Want: `=> .*k.cu -Xcompiler -fno-lto$`},
		// With -fno-lto, a slim object would have no code.
		ruletest.Case{Line: `nvcc k.cu slim.o`, Messages: "symbol fatbinData is already defined; collect2", Want: `^advice: slim.o holds`},
		ruletest.Case{Line: `nvcc k.cu libslim.a`, Messages: "symbol fatbinData is already defined; collect2", Want: `^advice: libslim.a`},
		// Only a compiler takes -fno-lto, and only code for link-time optimisation calls for it.
		ruletest.Case{Line: `ld fat.o`, Messages: "symbol fatbinData is already defined", Want: `^advice: fat.o holds`},
		ruletest.Case{Line: `gcc plain.o k.cu`, Messages: "symbol fatbinData is already defined; collect2"},
		ruletest.Case{Line: `nvcc plain.o`, Messages: "symbol fatbinData is already defined; collect2"},
		ruletest.Case{Line: `gcc fat.o -lcudart`, Messages: "collect2"},
	)
}
