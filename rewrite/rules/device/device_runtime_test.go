package device

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestDeviceRuntime(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; archive cuda/lib64/libcudadevrt.a __fatbinwrap_1_cuda_device_runtime
		object ours.o main __fatbinwrap_1_cuda_device_runtime; object foreign.o main __fatbinwrap_2_cuda_device_runtime`)
	bench.Check(&DeviceRuntime,
		ruletest.Case{Line: `gcc ours.o -Lcuda/lib64 -lcudart`, Want: `which is in libcudadevrt.a.* -lcudart -lcudadevrt$`},
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudadevrt ours.o`, Want: `stands before it.* ours.o -lcudadevrt$`},
		ruletest.Case{Line: `gcc foreign.o -Lcuda/lib64 -lcudart`, Want: `^advice: .* a CUDA release that is not here`},
	)
}
