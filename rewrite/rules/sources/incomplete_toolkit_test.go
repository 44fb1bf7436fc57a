package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestIncompleteToolkit(t *testing.T) {
	bench := ruletest.New(t, `touch k.cu k.cpp
		for root in conda nvidia/cu13 system; do
			printf '#!/bin/sh\necho release 13.1, V13.1.80\n' | install -D /dev/stdin $root/bin/nvcc
			mkdir -p $root/lib $root/include/{crt,nv,thrust}
			touch $root/lib/libcudart.so.13 $root/include/{crt/host_config.h,cuda.h,cuda_runtime.h,cusparse.h}
			echo '#define CUDART_VERSION 13000' >$root/include/cuda_runtime_api.h
		done
		mkdir conda/conda-meta`)
	lacks := func(header string) string {
		return "<command-line>: fatal error: " + header + ": No such file or directory\ncompilation terminated.\n"
	}
	bench.Check(&IncompleteToolkit,
		ruletest.Case{
			Line: `$PWD/system/bin/nvcc -c k.cu`, Messages: lacks("nv/target"),
			Want: `lacks nv/target; fix: apt-get install cuda-cccl-13-1 `,
		},
		ruletest.Case{
			Line: `CUDA_HOME=$PWD/conda g++ -DTORCH_EXTENSION_NAME=cuda_ext -c k.cpp`, Messages: lacks("cublas_v2.h"),
			Want: `fix: conda install -c conda-forge cuda-cccl libcublas-dev libcusolver-dev cuda-version=13.1 -p conda$`,
		},
		ruletest.Case{
			Line: `$PWD/nvidia/cu13/bin/nvcc -c k.cu`, Messages: "CUDA compiler and CUDA toolkit headers are incompatible",
			Want: `the headers of 13.0; fix: pip install 'cuda-toolkit\[nvcc,crt,nvvm,cudart,cccl\]==13.1.\*'$`,
		},
		ruletest.Case{Line: `$PWD/conda/bin/nvcc -c k.cu`, Messages: lacks("own.h")},
		ruletest.Case{Line: `$PWD/conda/bin/nvcc -c k.cu`, Messages: lacks("cuda.h")},
	)
}
