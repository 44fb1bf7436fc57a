package toolchain

import (
	"fmt"
	"strings"
	"sync"
)

// Removals returns the table. The first entry that matches a name counts. Tests check it against the real headers.
func Removals() []RemovedName {
	removals.filled.Do(func() {
		removals.addRuntime()
		removals.addLibraries()
		removals.ofTorch = true
		removals.addTorch()
	})
	return removals.rows
}

var removals removalTable

type removalTable struct {
	filled  sync.Once
	rows    []RemovedName
	ofTorch bool
}

// add takes names with spaces between them.
func (t *removalTable) add(kind RemovalKind, release, instead, names string) {
	t.restore(kind, release, instead, names, "")
}

func (t *removalTable) restore(kind RemovalKind, release, instead, names, code string) {
	for name := range strings.FieldsSeq(names) {
		t.rows = append(t.rows, RemovedName{Name: name, Kind: kind, Release: release, OfTorch: t.ofTorch, Instead: instead, Code: code})
	}
}

func (t *removalTable) addRuntime() {
	function := func(name, instead string, parameters ...string) {
		t.rows = append(t.rows, RemovedName{Name: name, Kind: Alias, Release: "13.0", Instead: instead, Parameters: parameters})
	}
	function("cudaThreadExit", "cudaDeviceReset")
	function("cudaThreadSynchronize", "cudaDeviceSynchronize")
	function("cudaThreadSetLimit", "cudaDeviceSetLimit", "int", "unsigned long")
	function("cudaThreadGetLimit", "cudaDeviceGetLimit", "void *", "int")
	function("cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig", "int")
	function("cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig", "void *")
	t.add(Alias, "13.0", "cudaDevAttrTimelineSemaphoreInteropSupported", "cudaDevAttrMaxTimelineSemaphoreInteropSupported")

	attribute := func(member, name string) {
		const instead = "read it with: int %s; cudaDeviceGetAttribute(&%[1]s, %s, device)"
		t.add(Member, "13.0", fmt.Sprintf(instead, member, name), member)
	}
	attribute("clockRate", "cudaDevAttrClockRate")
	attribute("memoryClockRate", "cudaDevAttrMemoryClockRate")
	attribute("computeMode", "cudaDevAttrComputeMode")
	attribute("kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout")
	attribute("singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio")
	attribute("deviceOverlap", "cudaDevAttrGpuOverlap")
	attribute("maxTexture1DLinear", "cudaDevAttrMaxTexture1DLinearWidth")
	const perDevice = "launch on each device with cudaLaunchCooperativeKernel"
	t.add(Member, "13.0", perDevice, "cooperativeMultiDeviceLaunch")
	t.add(Identifier, "13.0", perDevice, "cudaLaunchCooperativeKernelMultiDevice cudaLaunchParams cudaDevAttrCooperativeMultiDeviceLaunch")
	t.add(Identifier, "13.0", "delete the call, since every supported GPU has double precision", "cudaSetDoubleForDevice cudaSetDoubleForHost")

	t.add(Signature, "13.0", "pass a CUctxCreateParams pointer, or NULL, as the second argument", "cuCtxCreate")
	t.add(Signature, "13.0", "pass a cudaMemLocation in place of the device's number, and then 0 for the flags", "cudaMemPrefetchAsync")
	t.add(Signature, "13.0", "pass a cudaMemLocation in place of the device's number", "cudaMemAdvise")
	t.add(Signature, "13.0", "pass a CUmemLocation in place of the device, and then 0 for the flags", "cuMemPrefetchAsync")
	t.add(Signature, "13.0", "pass a CUmemLocation in place of the device", "cuMemAdvise")
	const edgeData = "pass a %s pointer, or NULL, before the number of nodes"
	t.restore(Signature, "13.0", fmt.Sprintf(edgeData, "cudaGraphEdgeData"),
		"cudaGraphAddDependencies cudaGraphRemoveDependencies cudaGraphAddNode", graphCallsWithoutEdgeData)
	for _, api := range [][2]string{{"cuda", "cudaGraphEdgeData"}, {"cu", "CUgraphEdgeData"}} {
		const graphCalls = "@GraphAddDependencies @GraphRemoveDependencies @GraphAddNode @GraphGetEdges @GraphNodeGetDependencies " +
			"@GraphNodeGetDependentNodes @StreamGetCaptureInfo @StreamUpdateCaptureDependencies"
		t.add(Signature, "13.0", fmt.Sprintf(edgeData, api[1]), strings.ReplaceAll(graphCalls, "@", api[0]))
	}
	t.add(Signature, "13.0", "leave out the argument for the index of a failed copy",
		"cudaMemcpyBatchAsync cudaMemcpy3DBatchAsync cuMemcpyBatchAsync cuMemcpy3DBatchAsync")

	t.add(Identifier, "12.0", "replace texture references by texture objects, from cudaCreateTextureObject",
		"texture cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture textureReference")
	t.add(Identifier, "12.0", "replace surface references by surface objects, from cudaCreateSurfaceObject", "surface cudaBindSurfaceToArray")
	for name := range strings.FieldsSeq("__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot") {
		t.add(LegacyWarpFunction, "13.0", "call "+name+"_sync, with the mask of the threads that take part as the first argument", name)
	}

	t.add(Header, "11.6", "add the folder Common of github.com/NVIDIA/cuda-samples with -I",
		"helper_cuda.h helper_functions.h helper_math.h helper_string.h helper_timer.h helper_image.h helper_cuda_drvapi.h")
	t.add(Header, "5.0", "use checkCudaErrors and the like from helper_cuda.h, in github.com/NVIDIA/cuda-samples",
		"cutil.h cutil_inline.h cutil_math.h")
	t.add(Header, "13.0", "replace texture and surface references by objects, and delete the #include",
		"cuda_texture_types.h texture_fetch_functions.h cuda_surface_types.h surface_functions.h")
}

func (t *removalTable) addLibraries() {
	t.add(Constant, "13.0", "((cufftResult)0xA)", "CUFFT_INCOMPLETE_PARAMETER_LIST")
	t.add(Constant, "13.0", "((cufftResult)0xC)", "CUFFT_PARSE_ERROR")
	t.add(Constant, "13.0", "((cufftResult)0xF)", "CUFFT_LICENSE_ERROR")
	t.add(Identifier, "13.0", "fill an NppStreamContext from cudaGetDeviceProperties, and pass it to each call", "nppGetStream* nppSetStream")

	t.add(Alias, "12.0", "CUSPARSE_SPMV_COO_ALG1", "CUSPARSE_COOMV_ALG")
	for old := range strings.FieldsSeq("MV_ALG_DEFAULT MM_ALG_DEFAULT CSRMV_ALG1 CSRMV_ALG2 CSRMM_ALG1 COOMM_ALG1 COOMM_ALG2 COOMM_ALG3") {
		rename := strings.NewReplacer("CSRMV", "MV_CSR", "CSRMM", "MM_CSR", "COOMM", "MM_COO")
		t.add(Alias, "12.0", "CUSPARSE_SP"+rename.Replace(old), "CUSPARSE_"+old)
	}
	t.add(Identifier, "12.0", "use cusparseSpSV_solve", "cusparse?csrsv2_* csrsv2Info_t cusparse*Csrsv2Info")
	t.add(Identifier, "12.0", "use cusparseSpSM_solve", "cusparse?csrsm2_* csrsm2Info_t cusparse*Csrsm2Info")
	t.add(Identifier, "12.0", "use cusparseSpGEMM_compute", "cusparse?csrgemm2* csrgemm2Info_t cusparse*Csrgemm2Info")
	t.add(Identifier, "12.0", "use cusparseDenseToSparse_convert", "cusparse?dense2cs?")
	t.add(Identifier, "12.0", "use cusparseSparseToDense", "cusparse?cs?2dense")
	t.add(Identifier, "12.0", "use cusparseAxpby, cusparseGather or cusparseScatter", "cusparse?axpyi cusparse?gthr* cusparse?sctr")
	t.add(Identifier, "12.0", "use cusparseSpMV or cusparseSpMM", "cusparseCsrmvEx* cusparse?gemmi")
	t.add(Identifier, "11.0", "use cusparseSpMV or cusparseSpMM", "cusparse?csrmv cusparse?csrmm cusparse?csrmm2")

	operator := func(name, instead string) {
		const code = "#include <cuda/functional>\n#include <cuda/std/functional>\nnamespace cub { using %s = ::%s; }\n"
		t.restore(Identifier, "13.0", "write "+instead, "cub::"+name, fmt.Sprintf(code, name, instead))
	}
	operator("Max", "cuda::maximum<>")
	operator("Min", "cuda::minimum<>")
	operator("Sum", "cuda::std::plus<>")
	operator("Difference", "cuda::std::minus<>")
	operator("Division", "cuda::std::divides<>")
	operator("Equality", "cuda::std::equal_to<>")
	operator("Inequality", "cuda::std::not_equal_to<>")
	t.restore(Identifier, "13.0", "delete the base class", "thrust::unary_function thrust::binary_function", functorBases)
	for _, kind := range []string{"Transform", "Counting", "Constant"} {
		lower := strings.ToLower(kind)
		instead := fmt.Sprintf("use thrust::%s_iterator, from <thrust/iterator/%[1]s_iterator.h>", lower)
		t.add(Identifier, "13.0", instead, "cub::"+kind+"InputIterator")
		t.add(Header, "13.0", instead, "cub/iterator/"+lower+"_input_iterator.cuh")
	}
	t.add(Identifier, "13.0", "use cuda::std::max or cuda::std::min", "CUB_MAX CUB_MIN")
	t.restore(Identifier, "13.0", "write cuda::std::identity", "thrust::identity", thrustIdentity)
	t.add(Identifier, "13.0", "use cuda::std::numeric_limits", "cub::FpLimits")
	t.add(Identifier, "13.0", "use cuda::ptx::get_sreg_laneid", "cub::LaneId")
	t.add(Identifier, "13.0", "call __syncthreads", "cub::CTA_SYNC")
	t.add(Header, "13.0", "use its namesake in <cuda/std/optional> or <cuda/std/limits>", "thrust/optional.h thrust/limits.h")
	t.add(Header, "13.0", "call the plain algorithm with the policy thrust::cuda::par_nosync", "thrust/async/*.h thrust/future.h")
}

// TorchDispatch stands for the overload that let AT_DISPATCH macros take tensor.type().
const TorchDispatch = "dispatch on Tensor::type()"

func (t *removalTable) addTorch() {
	t.rows = append(t.rows, RemovedName{
		Name: TorchDispatch, Kind: Identifier, Release: "2.6", OfTorch: true, Instead: "write scalar_type() for type() there",
		Code: "namespace detail { template <class T> auto scalar_type(const T& t) -> decltype(t.scalarType()) { return t.scalarType(); } }\n",
	})
	t.add(Alias, "1.5", "TORCH_CHECK", "AT_CHECK")
	for test := range strings.FieldsSeq("EQ NE LT LE GT GE") {
		t.add(Alias, "1.13", "TORCH_CHECK_"+test, "CHECK_"+test)
		t.add(Alias, "1.13", "TORCH_DCHECK_"+test, "DCHECK_"+test)
	}
	t.restore(Header, "1.11", "include <ATen/cuda/CUDAContext.h>, and write AT_CUDA_CHECK for THCudaCheck", "THC/THC.h THC/THCGeneral.h", thc)
	t.restore(Identifier, "1.11", "write at::ceil_div", "THCCeilDiv", thcCeilDiv)
	moved := func(release, old, now string) {
		t.restore(Header, release, "include <"+now+">", old, "#include <"+now+">\n")
	}
	moved("2.1", "ATen/SparseTensorUtils.h", "ATen/native/SparseTensorUtils.h")
	moved("1.11", "ATen/CUDAGeneratorImpl.h", "ATen/cuda/CUDAGeneratorImpl.h")
	t.add(Header, "1.11", "port the code to at::Tensor, and to the headers under ATen/cuda", "THC/* TH/*")
	t.add(Identifier, "1.11", "call at::mm or at::bmm, or cuBLAS with at::cuda::getCurrentCUDABlasHandle()", "THCudaBlas_*")
	t.add(Identifier, "1.11", "use at::Tensor and its methods", "THCuda*Tensor* THCTensor*")
	t.add(Identifier, "1.11", "write TORCH_CHECK", "THArgCheck THError THAssert")
}

// Without edge data, each edge is the plain dependency that the old calls made.
const graphCallsWithoutEdgeData = `#include <cuda_runtime_api.h>
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t g, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t n) {
  return cudaGraphAddDependencies(g, from, to, NULL, n);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t g, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t n) {
  return cudaGraphRemoveDependencies(g, from, to, NULL, n);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t g, const cudaGraphNode_t* after, size_t n, cudaGraphNodeParams* p) {
  return cudaGraphAddNode(node, g, after, NULL, n, p);
}
`

const functorBases = `namespace thrust {
template <class A, class R> struct unary_function { typedef A argument_type; typedef R result_type; };
template <class A, class B, class R>
struct binary_function { typedef A first_argument_type; typedef B second_argument_type; typedef R result_type; };
}
`

const thrustIdentity = `#include <cuda/std/functional>
namespace thrust {
template <class T = void> struct identity {
  typedef T argument_type, result_type;
  _CCCL_HOST_DEVICE constexpr const T& operator()(const T& x) const { return x; }
  _CCCL_HOST_DEVICE constexpr T& operator()(T& x) const { return x; }
  _CCCL_HOST_DEVICE constexpr T&& operator()(T&& x) const { return static_cast<T&&>(x); }
};
template <> struct identity<void> : ::cuda::std::identity {};
}
`

// It includes none of PyTorch's headers, which would then be read before the source's own settings.
const thcCeilDiv = `template <class T>
#ifdef __CUDACC__
__host__ __device__
#endif
inline T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }
`

// The state only ever went back into THC's functions. They are macros here, so that none refers to it: PyTorch no longer defines one.
const thc = `#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDACachingAllocator.h>
struct THCState;
#define lazyInitCUDA() hasCUDA() ? (at::globalContext().lazyInitCUDA(), (THCState*)nullptr) : nullptr
#define THCudaCheck AT_CUDA_CHECK
#define THCState_getCurrentStream(state) at::cuda::getCurrentCUDAStream().stream()
#define THCudaMalloc(state, size) c10::cuda::CUDACachingAllocator::raw_alloc(size)
#define THCudaFree(state, pointer) c10::cuda::CUDACachingAllocator::raw_delete(pointer)
`
