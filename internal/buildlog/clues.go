package buildlog

// clue is the lines of a log that point to one rule's cause.
type clue struct {
	Rule string
	// Patterns are texts that a line holds, in which * stands for any text. They leave out quotes, which differ by locale.
	Patterns []string
	Cause    string
	Fix      string // if the rule's own is not the answer
}

// A line belongs to the first clue that matches it.
var clues = []clue{{
	Rule:     "gcc-flags",
	Patterns: []string{"nvcc fatal*Unknown option", "nvcc fatal*is not defined for option 'std'", "nvcc fatal*expected a number"},
	Cause:    "nvcc was given an option that only gcc takes, or that only a later nvcc has",
}, {
	Rule:     "comma-split",
	Patterns: []string{"unrecognized command*option*-Wl'", "unrecognized command*option*-Wl’", "unrecognized command*option*-Wp'"},
	Cause:    "nvcc split a -Wl list of -Xcompiler at its commas",
}, {
	Rule:     "versioned-library",
	Patterns: []string{"nvcc fatal*know what to do with*.so."},
	Cause:    "nvcc was given a library whose name ends in a version",
}, {
	Rule:     "nvcc-group",
	Patterns: []string{"may not nest groups", "error*nested --start-group"},
	Cause:    "the line has a --start-group inside nvcc's own",
}, {
	Rule:     "nvcc-input",
	Patterns: []string{"nvcc fatal*No input files"},
	Cause:    "all of nvcc's inputs stand behind -Xlinker, or a variable for them is empty",
}, {
	Rule:     "compiler-input",
	Patterns: []string{"cannot specify*-o*with*-c*multiple files"},
	Cause:    "a library or an object was given as an option of the host compiler",
}, {
	Rule: "retired-arch",
	Patterns: []string{
		"nvcc fatal*gpu architecture*_13'", "nvcc fatal*gpu architecture*_2", "nvcc fatal*gpu architecture*_3",
		"nvcc fatal*gpu architecture*_5", "nvcc fatal*gpu architecture*_6", "nvcc fatal*gpu architecture*_70",
		"nvcc fatal*gpu architecture*_72", "nvcc fatal*Value 'sm_2*gpu-", "nvcc fatal*Value 'sm_3*gpu-",
		"nvcc fatal*Value 'sm_5*gpu-", "nvcc fatal*Value 'sm_6*gpu-", "nvcc fatal*Value 'sm_70*gpu-",
		"nvcc fatal*Value 'sm_72*gpu-", "nvcc fatal*Value 'compute_2*gpu-", "nvcc fatal*Value 'compute_3*gpu-",
		"nvcc fatal*Value 'compute_5*gpu-", "nvcc fatal*Value 'compute_6*gpu-",
	},
	Cause: "the build names a GPU architecture that this toolkit has retired",
}, {
	Rule:     "arch-too-new",
	Patterns: []string{"nvcc fatal*Unsupported gpu architecture", "nvcc fatal*is not defined for option 'gpu-"},
	Cause:    "the build names a GPU architecture that is newer than the toolkit",
}, {
	Rule:     "linked-nvcc",
	Patterns: []string{"cicc: not found", "cicc: command not found"},
	Cause:    "nvcc was started through a symbolic link, or its toolkit is incomplete",
}, {
	Rule:     "host-compiler",
	Patterns: []string{"error*unsupported GNU version", "error*unsupported clang version"},
	Cause:    "the host compiler is too new for the toolkit",
}, {
	Rule:     "host-compiler",
	Patterns: []string{"nvcc fatal*Failed to preprocess host compiler"},
	Cause:    "nvcc's host compiler is not installed",
}, {
	Rule:     "host-compiler",
	Patterns: []string{"flag is not supported with the configured host compiler"},
	Cause:    "the host compiler is too old for the C++ standard",
}, {
	Rule: "header-folder",
	Patterns: []string{
		"error*cuda_runtime*.h*No such file", "error* cuda.h: No such file", "error*cublas*.h*No such file",
		"error*cusparse*.h*No such file", "error*curand*.h*No such file", "error*cudnn*.h*No such file",
		"error*nccl.h*No such file", "error*thrust/*No such file", "error*cub/*No such file", "error*nv/target*No such file",
		"error*cuda_runtime*.h*not found", "error*thrust/*not found",
	},
	Cause: "no -I leads to that CUDA header, or the package that has it is not installed",
}, {
	Rule:     "cxx-standard",
	Patterns: []string{"#error*requires at least C++", "#error*C++* or later", "#error* need C++"},
	Cause:    "a header refuses the C++ standard that the build asks for",
}, {
	Rule:     "removed-name",
	Patterns: []string{"error*cudaThread*is undefined", "error*cudaThread*not declared", "error*implicit declaration*cudaThread"},
	Cause:    "CUDA 13 removed the cudaThread functions",
	Fix:      "write cudaDeviceSynchronize for cudaThreadSynchronize, cudaDeviceReset for cudaThreadExit, and so on",
}, {
	Rule:     "removed-name",
	Patterns: []string{"error*cudaDeviceProp*has no member", "error*no member named*cudaDeviceProp"},
	Cause:    "CUDA 13 removed that member of cudaDeviceProp",
	Fix:      "ask cudaDeviceGetAttribute for the value, or build with CUDA 12",
}, {
	Rule:     "removed-name",
	Patterns: []string{"error*texture is not a template", "error*cudaBindTexture*undefined"},
	Cause:    "CUDA 12 removed texture references",
	Fix:      "use texture objects, or build with CUDA 11",
}, {
	Rule:     "removed-name",
	Patterns: []string{"error*__shfl*is undefined", "error*without '.sync' is not supported"},
	Cause:    "warp functions without _sync do not exist for sm_70 and later",
	Fix:      "call the _sync form, with the mask of the threads that take part",
}, {
	Rule:     "removed-name",
	Patterns: []string{"error*helper_cuda.h*No such file", "error*helper_functions.h*No such file"},
	Cause:    "the samples' headers are no longer part of the toolkit",
	Fix:      "add the folder Common of github.com/NVIDIA/cuda-samples with -I",
}, {
	Rule:     "nvcc-libraries",
	Patterns: []string{"cannot find -lcudadevrt"},
	Cause:    "the folder of nvcc's own libraries is not searched, or the toolkit lacks them",
}, {
	Rule:     "foreign-file",
	Patterns: []string{"file format not recognized"},
	Cause:    "that file is a Git LFS pointer, or was built for another system",
}, {
	Rule: "empty-archive",
	Patterns: []string{
		"nvlink fatal*Could not open input file*libdl.a", "nvlink fatal*Could not open input file*librt.a",
		"nvlink fatal*Could not open input file*libpthread.a",
	},
	Cause: "that archive is empty, and this nvlink cannot read it",
}, {
	Rule:     "unreadable-archive",
	Patterns: []string{"nvlink fatal*Could not open input file", "nvlink fatal*elfLink internal error"},
	Cause:    "nvlink was given a thin archive, an empty one, or a linker script",
}, {
	Rule:     "foreign-device-runtime",
	Patterns: []string{"nvlink fatal*libcudadevrt*newer than toolkit"},
	Cause:    "a -L folder leads nvlink to another toolkit's device runtime",
}, {
	Rule:     "newer-objects",
	Patterns: []string{"nvlink fatal*newer than toolkit", "nvlink fatal*size does not match target"},
	Cause:    "an object was compiled by a newer nvcc than the one that links",
}, {
	Rule:     "device-function",
	Patterns: []string{"nvlink error*Undefined reference", "nvlink error*Multiple definition", "ptxas fatal*Unresolved extern function"},
	Cause:    "device code that several files share is not all compiled with -dc and given to one device link",
}, {
	Rule:     "static-cuda",
	Patterns: []string{"error*attempted static link of dynamic object", "ld: attempted static link of dynamic object"},
	Cause:    "the link has -static, and CUDA needs shared libraries",
}, {
	Rule: "retired-library",
	Patterns: []string{
		"cannot find -lnvToolsExt", "cannot find -lcublas_device", "cannot find -lnppicom", "cannot find -lnvgraph",
		"cannot find -lCUDA_*NOTFOUND", "cannot find -lopencv_dep_",
	},
	Cause: "the line names a library that CUDA no longer ships, or a name that CMake left unresolved",
}, {
	Rule: "library-path",
	Patterns: []string{
		"cannot find -lcuda", "cannot find -lcublas", "cannot find -lcufft", "cannot find -lcurand", "cannot find -lcusolver",
		"cannot find -lcusparse", "cannot find -lcudnn", "cannot find -lnccl", "cannot find -lnvrtc", "cannot find -lnvidia-ml",
		"cannot find -lnpp", "error: unable to find library -lcuda", "error: unable to find library -lcublas",
		"error: unable to find library -lcufft", "error: unable to find library -lcurand",
		"error: unable to find library -lcusolver", "error: unable to find library -lcusparse",
		"error: unable to find library -lcudnn", "error: unable to find library -lnccl", "error: unable to find library -lnvrtc",
		"error: unable to find library -lnvidia-ml", "error: unable to find library -lnpp",
	},
	Cause: "the folder of that CUDA library is not on the linker's path, or the library is not installed",
}, {
	Rule:     "wrong-processor",
	Patterns: []string{"error*file in wrong format", "error*is incompatible with elf"},
	Cause:    "an input was built for another processor",
}, {
	Rule:     "host-lto",
	Patterns: []string{"rror: symbol*fatbinData*already defined"},
	Cause:    "-flto reached the host compiler for a CUDA source",
}, {
	Rule:     "not-pic",
	Patterns: []string{"can not be used when making a shared object", "cannot be used against*recompile with -fPIC"},
	Cause:    "an object of a shared library was compiled without -fPIC",
}, {
	Rule:     "no-pie",
	Patterns: []string{"can not be used when making a PIE object"},
	Cause:    "a prebuilt object is not position-independent, and the compiler makes such programs by default",
}, {
	Rule:     "device-link-overlap",
	Patterns: []string{"multiple definition of*__cudaRegisterLinkedBinary", "error: duplicate symbol: __cudaRegisterLinkedBinary"},
	Cause:    "two device links cover the same object",
}, {
	Rule:     "device-link",
	Patterns: []string{"undefined*__cudaRegisterLinkedBinary"},
	Cause:    "code that was compiled with -dc or -rdc=true got no device link",
}, {
	Rule:     "device-runtime",
	Patterns: []string{"undefined*__fatbinwrap_*cuda_device_runtime"},
	Cause:    "the link lacks libcudadevrt, or has another toolkit's",
}, {
	Rule:     "older-dependency",
	Patterns: []string{"undefined*nvJitLink", "undefined*libcublasLt.so", "undefined symbol*version libcu"},
	Cause:    "an older copy of that CUDA library is found first",
	Fix:      "take the folder of the older copy off LD_LIBRARY_PATH and the run path, or upgrade it; linkshim explain FILE names the copy",
}, {
	Rule:     "removed-function",
	Patterns: []string{"undefined*cudaThreadSynchronize", "undefined*cudaThreadExit", "undefined*cudaThreadSet", "undefined*cudaThreadGet"},
	Cause:    "CUDA 13 removed the cudaThread functions",
}, {
	Rule:     "hidden-runtime",
	Patterns: []string{"hidden symbol*libcudart_static*referenced by DSO"},
	Cause:    "a shared library expects the program's CUDA runtime, and the static one hides its symbols",
}, {
	Rule: "missing-library",
	Patterns: []string{
		"undefined reference to `__cuda", "undefined reference to `cuda", "undefined reference to `cublas",
		"undefined reference to `cufft", "undefined reference to `curand", "undefined reference to `cusolver",
		"undefined reference to `cusparse", "undefined reference to `cudnn", "undefined reference to `nccl",
		"undefined reference to `nvrtc", "undefined reference to `nvml", "undefined reference to `cuInit",
		"undefined reference to `cuMem", "undefined reference to `cuCtx", "undefined reference to `cuModule",
		"undefined reference to `cuDe", "undefined reference to `cuGet", "undefined reference to `cuLaunch",
		"undefined reference to `cuDriver", "undefined symbol: __cuda", "undefined symbol: cuda", "undefined symbol: cublas",
		"undefined symbol: cufft", "undefined symbol: curand", "undefined symbol: cusolver", "undefined symbol: cusparse",
		"undefined symbol: cudnn", "undefined symbol: nccl", "undefined symbol: nvrtc", "undefined symbol: nvml",
		"undefined symbol: cuInit", "undefined symbol: cuMem", "undefined symbol: cuCtx", "undefined symbol: cuModule",
		"undefined symbol: cuDe", "undefined symbol: cuGet", "undefined symbol: cuLaunch", "undefined symbol: cuDriver",
	},
	Cause: "the CUDA library with that symbol is not linked, stands before the objects, or is of another release",
}, {
	Rule:     "missing-runtime",
	Patterns: []string{"undefined*__gxx_personality", "undefined*__cxa_guard", "undefined*GOMP_"},
	Cause:    "the link lacks the C++ or the OpenMP runtime",
}, {
	Rule:     "rpath-link",
	Patterns: []string{"needed by*not found (try using -rpath"},
	Cause:    "the linker does not find a shared library's own dependency",
}, {
	Rule:     "large-device-code",
	Patterns: []string{"relocation truncated to fit: R_X86_64_PC32", "error*relocation R_X86_64_PC32 out of range"},
	Cause:    "the output has more than 2 GiB of code, most likely device code for many architectures",
}, {
	Rule: "old-driver",
	Patterns: []string{
		"CUDA driver version is insufficient", "NVIDIA driver on your system is too old",
		"PTX was compiled with an unsupported toolchain",
	},
	Cause: "the NVIDIA driver is absent, or older than the CUDA release that built the program",
	Fix:   "upgrade the driver, or use a build for an older CUDA",
}, {
	Rule:     "old-sysroot",
	Patterns: []string{"version*GLIBCXX_*not found", "version*CXXABI_*not found", "undefined reference*@GLIBCXX_", "undefined reference*@CXXABI_"},
	Cause:    "the libstdc++ that is found is older than the one that the file was built with",
	Fix:      "use a newer libstdc++ (in conda: conda install -c conda-forge libstdcxx); linkshim explain FILE names the one that is found",
}, {
	Rule:     "old-sysroot",
	Patterns: []string{"version*GLIBC_*not found", "undefined reference*@GLIBC_"},
	Cause:    "a file was built for a newer glibc than this one",
	Fix:      "build it on this system, or use a release for this glibc; in conda, install a newer sysroot_linux-64",
}, {
	Rule:     "old-linker",
	Patterns: []string{"unknown type [0x13] section", "unable to initialize decompress status", "unrecognized relocation (0x2a)"},
	Cause:    "the linker is too old for the system's files",
}, {
	Rule:     "no-kernel-image",
	Patterns: []string{"no kernel image is available"},
	Cause:    "the program has no code for this GPU",
	Fix:      "build it again for this GPU, with -arch=native or TORCH_CUDA_ARCH_LIST; linkshim explain FILE lists the GPUs that a file has code for",
}, {
	Rule: "string-abi",
	Patterns: []string{
		"undefined symbol: _Z*__cxx11", "undefined symbol: _Z*RKSs", "undefined symbol: _Z*ESs",
		"undefined reference*__cxx11::basic_string", "undefined reference*std::string",
	},
	Cause: "the caller and the library may use different std::string ABIs, or be of different releases",
}, {
	Rule:     "stub-run-path",
	Patterns: []string{"CUDA driver is a stub library"},
	Cause:    "the loader found the toolkit's stub in the driver's place",
	Fix:      "take the stubs folder off LD_LIBRARY_PATH and the run path",
}, {
	Rule:     "missing-driver",
	Patterns: []string{"libcuda.so.1: cannot open shared object", "libnvidia-ml.so.1: cannot open shared object"},
	Cause:    "the NVIDIA driver is not installed, or the container has no GPU",
	Fix:      "install the driver; a container needs docker run --gpus all",
}, {
	Rule:     "framework-mismatch",
	Patterns: []string{"undefined symbol: _ZN"},
	Cause:    "the module was built for another release of its framework than the installed one",
	Fix:      "build it from clean against the installed framework; linkshim explain FILE shows both signatures",
}, {
	Rule:     "framework-mismatch",
	Patterns: []string{"_cuda*.so: cannot open shared object"},
	Cause:    "the installed framework was built without CUDA, or is not imported first",
	Fix:      "install the framework's CUDA build, and import it before the module",
}, {
	Rule:     "loader-path",
	Patterns: []string{"cannot open shared object file"},
	Cause:    "that library is off the loader's path, or only another version of it is installed",
	Fix:      "put its folder on LD_LIBRARY_PATH; linkshim explain FILE searches for it",
}, {
	Rule:     "undefined-symbol",
	Patterns: []string{"undefined symbol: "},
	Cause:    "the file was linked without the object or the library that defines that symbol",
}}
