package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestLibraryPath(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main cudaMalloc; shared wheel/libcublas.so.12 cublasCreate`)
	bench.Check(&LibraryPath,
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart`, Want: `=> user.o -lcudart -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -Wl,-Bstatic -lcudart -Wl,-Bdynamic`, Want: `-Wl,-Bstatic -lcudart_static -Wl,-Bdynamic$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart_static`, Want: `caveat: nothing in the link tells .* CUDA 12.9 in cuda \(CUDA_HOME\) is a guess`},
		ruletest.Case{Line: `gcc user.o -Lwheel -lcublas`, Want: `=> user.o -Lwheel -l:libcublas.so.12$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcufft`, Want: `^advice: libcufft is neither`},
	)
}
