package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/rewrite/api"
	"github.com/linkshim/linkshim/test/ruletest"
)

func TestLibraryPath(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main cudaMalloc; shared wheel/libcublas.so.12 cublasCreate
		toolkit next 13.0; shared two/libcublas.so.11 cublasCreate; shared two/libcublas.so.12 cublasCreate; shared wheel/libcufft.so.11 cufftPlan1d
		shared arm/libcublas.so.12 cublasCreate; printf '\267' | dd of=arm/libcublas.so.12 bs=1 seek=18 conv=notrunc
		shared dnn/lib/libcudnn.so cudnnCreate; toolkit open 12.9; chmod -R a+w open
		mkdir bare; cp cuda/lib64/libcudart.so.12 bare; code main cudaMalloc >main.c; mkdir headers; echo '#define CUDART_VERSION 13000' >headers/cuda_runtime_api.h`)
	bench.Check(&LibraryPath,
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart`, Want: `=> user.o -lcudart -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -Wl,-Bstatic -lcudart -Wl,-Bdynamic`, Want: `-Wl,-Bstatic -lcudart_static -Wl,-Bdynamic$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart_static`, Want: `caveat: nothing in the link tells .* CUDA 12.9 in cuda \(CUDA_HOME\) is a guess`},
		ruletest.Case{Line: `gcc user.o -Lwheel -lcublas`, Want: `=> user.o -Lwheel -l:libcublas.so.12$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcufft`, Want: `^advice: libcufft is neither`},
		ruletest.Case{Line: `gcc user.o -Lwheel -lcublas -lcufft`, Want: `versioned name.*=> user.o -Lwheel -l:libcublas.so.12 -lcufft\n.*=> user.o -Lwheel -lcublas -l:libcufft.so.11$`},
		ruletest.Case{Line: `gcc user.o -Lwheel -Wl,-Bstatic -lcublas -Wl,-Bdynamic`, Want: `only as a shared library.*-Bdynamic,-l:libcublas.so.12,-Bstatic`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -Wl,-Bstatic -lcudart -Wl,-Bdynamic`, Want: `its static form is .*-lcudart_static -Wl,-Bdynamic$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -l:libcudart.so.12`, Want: `^repair: .*cuda/lib64`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o $PWD/cuda/lib/libcudart.so`, Want: `=> user.o -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -Iheaders main.c -Lbare -lcudart`, Want: `^advice:`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lnvToolsExt`},
		ruletest.Case{Line: `CUDNN_DIR=$PWD/dnn gcc user.o -Lcuda/lib64 -lcudnn`, Want: `^repair: .*-lcudnn -Ldnn/lib$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o $PWD/gone/libcuda.so`, Want: `^repair: .*-Lcuda/lib64/stubs -lcuda$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -Wl,-Bstatic -lcudart -Wl,-Bdynamic -lcudart`, Want: `-Wl,-Bstatic -lcudart_static -Wl,-Bdynamic -lcudart$`},
		// No file is taken on a guess between two, for another processor, from another toolkit, or where others can write.
		ruletest.Case{Line: `gcc user.o -Ltwo -lcublas`, Want: `^advice:`},
		ruletest.Case{Line: `gcc user.o -Larm -lcublas`, Want: `^advice:`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o $PWD/gone/lib64/libcudart.so`, Want: `^advice:`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda CUDA_PATH=$PWD/next gcc user.o -lcudart`, Want: `^advice: nothing in the link says`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/open gcc user.o -lcudart`, Want: `^advice: .*other users can write there`},
		// The user may vouch for such a folder.
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart`, Settings: api.Options{Toolkit: bench.Path("open")}, Want: `=> user.o -lcudart -Lopen/lib64$`},
		// The linker must have missed the library, unless it has not got that far.
		ruletest.Case{Line: `CUDA_HOME=$PWD/cuda gcc user.o -lcudart`, Messages: "collect2: other"},
	)
}
