package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestRemovedName(t *testing.T) {
	bench := ruletest.WithToolkit(t, "13.0", `source() { printf '#include <cuda_runtime.h>\n#include <cuda.h>\n%s\n' "$2" >"$1"; }
		source thread.cpp 'int f() { return cudaThreadExit() + cudaThreadSynchronize(); }'
		source own.cpp 'struct P {}; int f(P p) { return p.clockRate + texture; }'
		source context.c 'int f(CUcontext c) { return cuCtxCreate(&c, 0, 0); }'
		source old.cu 'texture<float, 1> t; int f() { return cudaMemAdvise(0, 0, cudaMemAdviseSetReadMostly, 1); }'
		source warp.cu '__global__ void k(int *p) { *p = __shfl_down(*p, 1); }'
		source helper.cu '#include "helper_cuda.h"'
		source any.cu '__global__ void k(int *p) { *p = __any(*p); }'
		source members.cu $'int f(cudaDeviceProp p) { return p.clockRate +\np.clockRate; }'
		source graph.c 'int f(CUgraph g) { return cuGraphGetEdges(g, 0, 0, 0); }'
		source edges.c 'int f(cudaGraph_t g) { return cudaGraphAddDependencies(g, 0, 0, 0); }'
		source sparse.cpp '#include <ATen/SparseTensorUtils.h>'
		source entry.cpp $'#include <cudaTypedefs.h>\nPFN_cuTensorMapEncodeTiled one; PFN_cuCtxCreate several; PFN_cuMisspelt none;'
		source check.cpp 'void f() { CHECK_EQ(1, 1); }'
		source blas.cpp '#include <THC/THCBlas.h>'
		mkdir older; echo '#define CUDART_VERSION 12090' >older/cuda_runtime_api.h`)
	bench.Check(&RemovedName,
		ruletest.Case{Line: `g++ -I$CUDA/include -c thread.cpp`, Want: `-DcudaThreadExit=cudaDeviceReset -DcudaThreadSynchronize=cudaDeviceSynchronize$`},
		ruletest.Case{Line: `g++ -I$CUDA/include -c own.cpp`},
		ruletest.Case{Line: `gcc -I$CUDA/include -c context.c`, Want: `^advice: CUDA 13.0 gave cuCtxCreate other parameters`},
		ruletest.Case{Line: `nvcc -c old.cu`, Want: `(?s)12.0 removed texture.*cudaMemAdvise other parameters`},
		ruletest.Case{Line: `nvcc -c warp.cu`, Want: `call __shfl_down_sync`},
		ruletest.Case{Line: `nvcc -c any.cu`, Want: `^advice: __any .*call __any_sync[^\n]*$`},
		ruletest.Case{Line: `nvcc -c members.cu`, Want: `members.cu:3, members.cu:4; .*cudaDeviceGetAttribute\(&clockRate, cudaDevAttrClockRate, `},
		ruletest.Case{Line: `gcc -I$CUDA/include -c graph.c`, Want: `pass a CUgraphEdgeData pointer`},
		ruletest.Case{Line: `gcc -I$CUDA/include -c edges.c`, Want: `^advice: .*pass a cudaGraphEdgeData pointer`}, // C has no overloads
		ruletest.Case{Line: `g++ -I$CUDA/include -DTORCH_EXTENSION_NAME=x -c sparse.cpp`, Want: `#include <ATen/native/SparseTensorUtils.h>\n.*-idirafter`},
		ruletest.Case{Line: `g++ -I$CUDA/include -c entry.cpp`, Want: `=PFN_cuTensorMapEncodeTiled_v12000\nadvice: .*PFN_cuCtxCreate_vN[^\n]*$`},
		ruletest.Case{Line: `g++ -I$CUDA/include -c check.cpp`},
		ruletest.Case{Line: `g++ -I$CUDA/include -DTORCH_EXTENSION_NAME=x -c check.cpp`, Want: `-DCHECK_EQ=TORCH_CHECK_EQ$`},
		ruletest.Case{Line: `g++ -I$CUDA/include -DTORCH_EXTENSION_NAME=x -c blas.cpp`, Want: `^advice: PyTorch 1.11 removed THC/THCBlas.h.*ATen/cuda$`},
		ruletest.Case{Line: `nvcc -c helper.cu`, Want: `cuda-samples with -I$`},
		ruletest.Case{Line: `g++ -DUSE_CUDA -Iolder -c thread.cpp`, Messages: "thread.cpp:3:1: error: 'cudaThreadExit' was not declared\n"},
		ruletest.Case{Line: `g++ -DUSE_CUDA -c thread.cpp`, Messages: "thread.cpp:3:1: error: 'cudaThreadExit' was not declared\n"},
		ruletest.Case{Line: `g++ -I$CUDA/include -c thread.cpp`, Messages: "thread.cpp:3:1: warning: 'cudaThreadExit' is deprecated\n"},
		ruletest.Case{Line: `g++ -I$CUDA/include -c thread.cpp`, Messages: "thread.cpp:3:1: note: 'cudaThreadExit' is declared here\n"},
	)
}
