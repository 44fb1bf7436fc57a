package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestArchTooOld(t *testing.T) {
	bench := ruletest.WithToolkit(t, "12.1", `kernel() { echo "__global__ void k(double* p) { $2; }" >"$1.cu"; }
		kernel add 'atomicAdd(p, 1.0)'
		kernel copy 'asm("cp.async.commit_group;")'
		printf '#ifndef __CUDA_ARCH__\nint n = __absent;\n#endif\n' >host.cu
		echo '__global__ void parent(double* p) { k<<<1, 1>>>(p); }' | cat add.cu - >launch.cu
		kernel slip 'atomicAd(p, 1.0)'`)
	bench.Check(&ArchTooOld,
		ruletest.Case{Line: `nvcc -c add.cu`, Want: `add.cu:1 needs the architecture sm_60.*names none.*-arch=sm_60`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_50,code=sm_50 -gencode arch=compute_80,code=sm_80 -c add.cu`, Want: `sm_60.*for sm_50`},
		ruletest.Case{Line: `nvcc -dc launch.cu`, Want: `launch.cu:1 needs the architecture sm_60`},
		ruletest.Case{Line: `nvcc -arch=sm_75 -c copy.cu`, Want: `needs the architecture sm_80`},
		ruletest.Case{Line: `nvcc -DTORCH_EXTENSION_NAME=x -arch=sm_75 -c copy.cu`, Want: `fix: list nothing before 8.0 in TORCH_CUDA_ARCH_LIST`},
		ruletest.Case{Line: `nvcc -arch=sm_70 -c host.cu`},
		ruletest.Case{Line: `nvcc -c slip.cu`},
	)
}

func TestPlainPTXBesideASuffix(t *testing.T) {
	bench := ruletest.WithToolkit(t, "13.0", `echo '__global__ void k() { asm("wgmma.fence.sync.aligned;"); }' >k.cu`)
	bench.Check(&ArchTooOld,
		ruletest.Case{Line: `nvcc -arch=sm_90a -c k.cu`, Want: `=> -gencode=arch=compute_90a,code=.sm_90a,compute_90a. -c`},
		ruletest.Case{Line: `nvcc -arch=sm_90 -c k.cu`},
	)
}
