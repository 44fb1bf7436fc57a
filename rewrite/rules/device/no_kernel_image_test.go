package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNoKernelImage(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `echo '__global__ void k() {} int main() {}' >k.cu; nvcc -gencode arch=compute_80,code=sm_80 -c k.cu
		for gpu in 8.6 9.0; do printf '#!/bin/sh\necho %s, 580.65\n' $gpu | install -D /dev/stdin $gpu/nvidia-smi; done`)
	bench.Check(&NoKernelImage,
		ruletest.Case{Line: `PATH=$PWD/9.0:$PATH g++ k.o -L$CUDA/lib64 -lcudart`, Want: `^note: .*for sm_80, and cannot run on this machine's sm_90 \(Hopper\)`},
		ruletest.Case{Line: `PATH=$PWD/8.6:$PATH g++ k.o -L$CUDA/lib64 -lcudart`},
	)
}
