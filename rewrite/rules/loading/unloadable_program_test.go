package loading

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestUnloadableProgram(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main f; shared libkernel.so f __cudaRegisterFatBinary; shared liblazy.so f cudaMalloc`)
	bench.Check(&UnloadableProgram,
		ruletest.Case{Line: `gcc -Wl,--allow-shlib-undefined a.o -L. -lkernel -Lcuda/lib64`, Want: `^repair: .*-lcudart`},
		ruletest.Case{Line: `gcc -Wl,--allow-shlib-undefined a.o -L. -llazy -Lcuda/lib64`},
		ruletest.Case{Line: `gcc -fuse-ld=mold a.o -L. -lkernel -Lcuda/lib64`, Want: `^repair: .*-lcudart`},
		ruletest.Case{Line: `gcc -fuse-ld=mold a.o -L. -llazy -Lcuda/lib64`, Want: `^note: .*the program stops if it comes to that call`},
	)
}
