package toolchain

import (
	"fmt"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/lists"
)

// RemovalKind is what sort of name a release of CUDA has taken away.
type RemovalKind uint8

// The kinds. Only an alias and a constant can be restored exactly.
const (
	Alias     RemovalKind = iota // another name for Instead
	Constant                     // Instead is its old value
	Member                       // of cudaDeviceProp
	Name                         // a function, a type or a template
	Signature                    // the name stays, with other parameters
	Unsynced                     // a warp function that exists only for GPUs before sm_70
	Header
)

// Removal is one name that a release took away, or gave another meaning.
type Removal struct {
	Name    string
	Kind    RemovalKind
	Release string
	Instead string
	// Parameters is those of a function that is an alias, with types of the same size and class.
	Parameters []string
}

// Removals returns the table. A test checks it against the toolkits' headers.
func Removals() (table []Removal) {
	add := func(kind RemovalKind, release, instead string, names ...string) {
		for _, name := range names {
			table = append(table, Removal{Name: name, Kind: kind, Release: release, Instead: instead})
		}
	}
	function := func(name, instead string, parameters ...string) {
		table = append(table, Removal{name, Alias, "13.0", instead, parameters})
	}
	attribute := func(member, name string) {
		add(Member, "13.0", "ask cudaDeviceGetAttribute for "+name, member)
	}

	function("cudaThreadExit", "cudaDeviceReset")
	function("cudaThreadSynchronize", "cudaDeviceSynchronize")
	function("cudaThreadSetLimit", "cudaDeviceSetLimit", "int", "unsigned long")
	function("cudaThreadGetLimit", "cudaDeviceGetLimit", "void *", "int")
	function("cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig", "int")
	function("cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig", "void *")
	add(Alias, "13.0", "cudaDevAttrTimelineSemaphoreInteropSupported", "cudaDevAttrMaxTimelineSemaphoreInteropSupported")
	add(Alias, "12.0", "CUSPARSE_SPMV_ALG_DEFAULT", "CUSPARSE_MV_ALG_DEFAULT")
	add(Alias, "12.0", "CUSPARSE_SPMM_ALG_DEFAULT", "CUSPARSE_MM_ALG_DEFAULT")
	add(Constant, "13.0", "((cufftResult)0xA)", "CUFFT_INCOMPLETE_PARAMETER_LIST")
	add(Constant, "13.0", "((cufftResult)0xC)", "CUFFT_PARSE_ERROR")
	add(Constant, "13.0", "((cufftResult)0xF)", "CUFFT_LICENSE_ERROR")

	attribute("clockRate", "cudaDevAttrClockRate")
	attribute("memoryClockRate", "cudaDevAttrMemoryClockRate")
	attribute("computeMode", "cudaDevAttrComputeMode")
	attribute("kernelExecTimeoutEnabled", "cudaDevAttrKernelExecTimeout")
	attribute("singleToDoublePrecisionPerfRatio", "cudaDevAttrSingleToDoublePrecisionPerfRatio")
	add(Member, "13.0", "test asyncEngineCount", "deviceOverlap")
	add(Member, "13.0", "call cudaDeviceGetTexture1DLinearMaxWidth", "maxTexture1DLinear")
	const perDevice = "launch on each device with cudaLaunchCooperativeKernel"
	add(Member, "13.0", perDevice, "cooperativeMultiDeviceLaunch")
	add(Name, "13.0", perDevice, "cudaLaunchCooperativeKernelMultiDevice", "cudaLaunchParams", "cudaDevAttrCooperativeMultiDeviceLaunch")
	add(Name, "13.0", "delete the call, since every supported GPU has double precision", "cudaSetDoubleForDevice", "cudaSetDoubleForHost")

	add(Signature, "13.0", "pass a CUctxCreateParams pointer, or NULL, as the second argument", "cuCtxCreate")
	add(Signature, "13.0", "pass a cudaMemLocation in place of the device's number, and then 0 for the flags", "cudaMemPrefetchAsync")
	add(Signature, "13.0", "pass a cudaMemLocation in place of the device's number", "cudaMemAdvise")
	add(Signature, "13.0", "pass a CUmemLocation in place of the device", "cuMemPrefetchAsync", "cuMemAdvise")
	add(Signature, "13.0", "pass a cudaGraphEdgeData pointer, or NULL, before the number of nodes",
		"cudaGraphAddDependencies", "cudaGraphRemoveDependencies", "cudaGraphAddNode", "cudaGraphGetEdges", "cudaGraphNodeGetDependencies",
		"cudaGraphNodeGetDependentNodes", "cudaStreamGetCaptureInfo", "cudaStreamUpdateCaptureDependencies")

	add(Name, "12.0", "replace texture references by texture objects, from cudaCreateTextureObject",
		"texture", "cudaBindTexture", "cudaBindTexture2D", "cudaBindTextureToArray", "cudaUnbindTexture", "textureReference")
	add(Name, "12.0", "replace surface references by surface objects, from cudaCreateSurfaceObject", "surface", "cudaBindSurfaceToArray")
	for _, name := range []string{"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__any", "__all", "__ballot"} {
		add(Unsynced, "13.0", "call "+name+"_sync, with the mask of the threads that take part as the first argument", name)
	}

	add(Header, "11.6", "add the folder Common of github.com/NVIDIA/cuda-samples with -I",
		"helper_cuda.h", "helper_functions.h", "helper_math.h", "helper_string.h", "helper_timer.h", "helper_image.h", "helper_cuda_drvapi.h")
	add(Header, "5.0", "use checkCudaErrors and the like from helper_cuda.h, in github.com/NVIDIA/cuda-samples", "cutil.h", "cutil_inline.h", "cutil_math.h")
	add(Header, "13.0", "replace texture references by texture objects, and delete the #include", "cuda_texture_types.h", "texture_fetch_functions.h")
	add(Header, "13.0", "replace surface references by surface objects, and delete the #include", "surface_functions.h")
	return table
}

// RemovalOf returns the table's entry for a name.
func RemovalOf(name string) (Removal, bool) {
	return lists.Find(Removals(), func(r Removal) bool { return r.Name == name })
}

// Since is the first release without the name.
func (r Removal) Since() dotted.Version { return dotted.Parse(r.Release) }

// IsRestorable reports whether defining a macro gives the old meaning exactly.
func (r Removal) IsRestorable() bool { return r.Kind == Alias || r.Kind == Constant }

func (r Removal) String() string {
	switch r.Kind {
	case Member:
		return fmt.Sprintf("CUDA %s removed %s from cudaDeviceProp", r.Release, r.Name)
	case Unsynced:
		return fmt.Sprintf("%s exists only for GPUs before sm_70, which CUDA %s retired", r.Name, r.Release)
	case Signature:
		return fmt.Sprintf("CUDA %s gave %s other parameters", r.Release, r.Name)
	}
	return fmt.Sprintf("CUDA %s removed %s", r.Release, r.Name)
}
