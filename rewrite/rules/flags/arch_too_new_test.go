package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestArchTooNew(t *testing.T) {
	bench := ruletest.WithToolkit(t, "12.1", `touch k.cu`)
	bench.Check(&ArchTooNew,
		ruletest.Case{Line: `nvcc -arch=sm_120 -c k.cu`, Want: `^advice: CUDA 12.1 .* use CUDA 12.8.*code=compute_90$`},
		ruletest.Case{Line: `nvcc -DTORCH_EXTENSION_NAME=x -arch=sm_120 -c k.cu`, Want: `GPUs, with 9.0\+PTX in its place in TORCH_CUDA_ARCH_LIST$`},
		ruletest.Case{Line: `nvcc -arch=sm_35 -c k.cu`},
		ruletest.Case{Line: `nvcc -arch=sm_120 -c k.cu`, Messages: "other"},
		ruletest.Case{Line: `nvcc -gencode arch=compute_80,code=sm_80 -arch=sm_88 -c k.cu`, Want: `does not know sm_88.*code=compute_87$`},
		ruletest.Case{Line: `absent/nvcc -arch=sm_120 -c k.cu`, Messages: "Unsupported gpu architecture"},
	)
}
