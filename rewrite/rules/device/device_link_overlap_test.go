package device

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestDeviceLinkOverlap(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh; nvcc -Xcompiler -fPIC -dc caller.cu callee.cu
		nvcc -Xcompiler -fPIC -dlink caller.o callee.o -o all.o; nvcc -Xcompiler -fPIC -dlink callee.o -o part.o`)
	bench.Check(&DeviceLinkOverlap,
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o`, Want: `=> -shared caller.o callee.o all.o$`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o part.o all.o -z muldefs -L$CUDA/lib64 -lcudart`, Want: `all.o device-links all that part.o does`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o all.o part.o -z muldefs -L$CUDA/lib64 -lcudart`},
	)
}
