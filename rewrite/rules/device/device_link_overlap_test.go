package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestDeviceLinkOverlap(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh; nvcc -Xcompiler -fPIC -dc caller.cu callee.cu
		nvcc -Xcompiler -fPIC -dlink caller.o callee.o -o all.o; nvcc -Xcompiler -fPIC -dlink callee.o -o part.o
		ar rcs libpart.a part.o
		object one.o __cudaRegisterLinkedBinary_1; object two.o __cudaRegisterLinkedBinary_2
		nvcc -arch=sm_80 -Xcompiler -fPIC -dlink callee.o -o ampere.o`)
	bench.Check(&DeviceLinkOverlap,
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o`, Want: `=> -shared caller.o callee.o all.o$`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o -z muldefs -L$CUDA/lib64 -lcudart`, Want: `all.o device-links all that part.o does`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o all.o part.o -z muldefs -L$CUDA/lib64 -lcudart`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o all.o part.o`, Want: `=> -shared caller.o callee.o all.o$`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o -Wl,--whole-archive libpart.a -Wl,--no-whole-archive all.o`, Want: `^advice: .*keep device links out of the archives`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o`, Messages: "collect2: other"},
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o -Wl,--allow-multiple-definition -L$CUDA/lib64 -lcudart`, Want: `all.o device-links all that part.o does`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o ampere.o all.o`, Want: `some of the same code`},
		ruletest.Case{Line: `g++ -shared one.o two.o`, Messages: "collect2: __cudaRegisterLinkedBinary_3"},
	)
}
