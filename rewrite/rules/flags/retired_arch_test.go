package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestRetiredArch(t *testing.T) {
	bench := ruletest.WithToolkit(t, "13.0", `touch k.cu
		for gpu in 6.1 9.0; do printf '#!/bin/sh\necho %s, 580.65\n' $gpu | install -D /dev/stdin $gpu/nvidia-smi; done`)
	bench.Check(&RetiredArch,
		ruletest.Case{Line: `nvcc -gencode arch=compute_60,code=sm_60 -gencode arch=compute_80,code=sm_80 -c k.cu`, Want: `no code for sm_60 \(Pascal\) => -gencode arch=compute_80,code=sm_80 -c`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80 -c k.cu`, Want: `=> -gencode=arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 -c`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_52,code=compute_52 -arch=sm_90 -c k.cu`, Want: `=> -gencode=arch=compute_75,code=compute_75 -arch=sm_90 -c`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_52,code=compute_52 -arch=sm_75 -c k.cu`, Want: `=> -arch=sm_75 -c`},
		ruletest.Case{Line: `nvcc -arch=compute_52 -code=sm_52,sm_86 -c k.cu`, Want: `=> -gencode=arch=compute_86,code=sm_86 -c`},
		ruletest.Case{Line: `nvcc -arch=sm_35 -c k.cu`, Want: `lockstep.* => -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_75,code=compute_75 -c`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_52,code=lto_52 -dc k.cu`, Want: `=> -gencode=arch=compute_75,code=lto_75`},
		ruletest.Case{Line: `nvcc -arch=sm_35 -ptx k.cu`, Want: `=> -arch=sm_75 -ptx`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -arch=sm_35 -cubin k.cu`, Want: `=> -arch=sm_90 -cubin`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -arch=sm_35 -c k.cu`, Want: `code=compute_75 -gencode=arch=compute_90,code=sm_90 -c`},
		ruletest.Case{Line: `PATH=$PWD/6.1:$PATH nvcc -arch=sm_60 -c k.cu`, Want: `this machine has sm_61 \(Pascal\); fix: install CUDA 12`},
		ruletest.Case{Line: `nvcc -arch=sm_130 -c k.cu`},
		ruletest.Case{Line: `nvcc -arch=sm_52 -arch=sm_80 -c k.cu`, Messages: "Unsupported gpu architecture"},
		ruletest.Case{Line: `nvcc -arch=sm_35 -c k.cu`, Messages: "other"},
		ruletest.Case{Line: `nvcc -arch=sm_8 -c k.cu`},
		ruletest.Case{Line: `absent/nvcc -arch=sm_35 -c k.cu`, Messages: "Unsupported gpu architecture"},
		ruletest.Case{Line: `nvcc -arch=compute_52 -code=sm_86 -cubin k.cu`, Want: `=> -arch=sm_86 -cubin`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_52,code=sm_52 -arch=sm_80 -cubin k.cu`, Want: `=> -arch=sm_80 -cubin k.cu$`},
		ruletest.Case{Line: `nvcc -arch=sm_35 -cubin k.cu`, Want: `=> -arch=sm_\d+ -cubin`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_52,code=lto_52 -gencode arch=compute_60,code=compute_60 -dc k.cu`, Want: `code=lto_75 .*code=compute_75|code=compute_75 .*code=lto_75`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -arch=sm_35 -ptx k.cu`, Want: `fix: take.*=> -arch=sm_75 -ptx`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -gencode arch=compute_52,code=sm_52 -arch=sm_90 -c k.cu`, Want: `=> -arch=sm_90 -c k.cu$`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -arch=compute_52 -code=sm_90 -c k.cu`, Want: `=> -gencode=arch=compute_90,code=sm_90 -c k.cu$`},
		ruletest.Case{Line: `PATH=$PWD/6.1:$PATH nvcc -gencode arch=compute_52,code=sm_52 -c k.cu`, Want: `fix: take`},
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH nvcc -gencode arch=compute_52,code=sm_52 -gencode arch=compute_80,code=sm_80 -c k.cu`,
			Want: `=> -gencode=arch=compute_80,code=sm_90 -gencode arch=compute_80,code=sm_80 -c`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_60,code=sm_80 -c k.cu`, Want: `lockstep`},
		ruletest.Case{Line: `nvcc -gencode arch=compute_72,code=sm_72 -arch=sm_87 -c k.cu`, Want: `=> -arch=sm_87 -c k.cu$`},
	)
}
