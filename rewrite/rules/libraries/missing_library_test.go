package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestMissingLibrary(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; toolkit next 13.0; shared cuda/lib64/libcublas.so cublasCreate
		object user.o main cudaMalloc; object both.o main 'cudaMalloc cublasCreate'; object typo.o main cudaMaloc`)
	bench.Check(&MissingLibrary,
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64`, Want: `=> user.o -Lcuda/lib64 -lcudart_static$`},
		ruletest.Case{Line: `gcc both.o -Lcuda/lib64`, Want: `=> both.o -Lcuda/lib64 -lcublas$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda CUDA_PATH=$PWD/next gcc user.o`, Want: `^advice: nothing in the link says`},
		ruletest.Case{Line: `gcc typo.o -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc -shared user.o -Lcuda/lib64`},
	)
}
