package matrix

// fault is one broken host link. Its snippets are bash, with the functions of cases/lib.sh.
type fault struct {
	name string
	// prepare makes the inputs, once for all combinations.
	prepare string
	// recorded runs prepare under linkshim, for a repair that repeats a compile.
	recorded bool
	// cxx links with g++ or clang++, and not gcc or clang.
	cxx bool
	// words are the link's arguments, all but "-o linked". $DRIVER is the compiler.
	words string
	// byHand are the arguments of the manual fix, which shows that each combination can be repaired.
	byHand string
	// check proves that ./linked works. It defaults to running it.
	check string
	// linkers limits the matrix to those that can show the fault and its repair.
	linkers []string

	cuda       string
	toolchains []string
	absent     []string
}

const (
	runtimeUser = `use main.c runtime.c; gcc -fPIC -I"$CUDA/include" -c main.c runtime.c; `
	driverUser  = `use main.c driver.c; gcc -fPIC -I"$CUDA/include" -c main.c driver.c; `
	// The program throws, so it shows whether a link that lost -static can still unwind.
	kernelUser = `use throws.cpp kernel.cu launch.cuh; nvcc -c kernel.cu; g++ -c throws.cpp -o main.o; `
	picKernel  = `cp kernel.cu pic.cu; nvcc -Xcompiler -fPIC -c pic.cu; `
	// libgpu.so was device-linked with the device runtime, and host-linked without it.
	deviceRuntimeUser = `use main.cpp nested.cu launch.cuh; g++ -c main.cpp
		nvcc -arch=sm_90 -dc -Xcompiler -fPIC nested.cu
		nvcc -arch=sm_90 -dlink -Xcompiler -fPIC nested.o -lcudadevrt -o dlink.o
		g++ -shared nested.o dlink.o -L"$CUDA/lib64" -lcudart -o libgpu.so; `
	// calling FUNCTION makes main.o, and an archive libuser.a that needs FUNCTION and never calls it.
	calling = `calling() {
			use main.c
			echo "void $1(void); void (*volatile used)(void) = $1; int compute(void) { return !used; }" >user.c
			gcc -c main.c user.c; ar rcs libuser.a user.o
		}; calling `
	oldGlibc = `ln -s "$(toolchain sysroot2.17)/x86_64-conda-linux-gnu/sysroot" old; `
	// The shared libgcc needs the host's glibc, and clang has to be told where gcc's start files are.
	withOldGlibc = `--sysroot="$PWD/old" -Bold/usr/lib64 -Lold/usr/lib64 -Lold/lib64 -static-libgcc ` +
		`$([[ $DRIVER != clang* ]] || echo --gcc-toolchain=/usr) `

	// asIs is the broken link's words, for a manual fix that only adds to them.
	asIs  = `"$@" `
	lib   = ` -L"$CUDA/lib64" `
	stubs = ` -L"$CUDA/lib64/stubs" `

	isDynamic  = `dynamic_has linked NEEDED; dynamic_lacks linked 'libstdc\+\+'; runs ./linked`
	noRunPath  = `dynamic_lacks linked 'RPATH|RUNPATH'; runs ./linked .`
	worksAsDSO = `dynamic_lacks linked TEXTREL
		g++ main.o ./linked -Wl,--allow-shlib-undefined -o app; runs ./app`
)

var noDriver = []string{"libcuda.so.1"}

// Each fault breaks the link in its first combination. Other linkers put up with some of them.
var faults = []fault{
	{
		name: "static-with-driver", prepare: driverUser,
		words: `-static main.o driver.o` + stubs + `-lcuda`, check: isDynamic,
		byHand: `main.o driver.o` + stubs + `-lcuda`,
	},
	{
		name: "static-with-shared-runtime", prepare: kernelUser, cxx: true,
		words: `main.o kernel.o "$CUDA/lib64/libcudart.so" --static`, check: isDynamic,
		byHand: `-static-libstdc++ -static-libgcc main.o kernel.o` + lib + `-lcudart`,
	},
	{
		name: "static-with-static-runtime", prepare: kernelUser, cxx: true,
		words: `-static main.o kernel.o` + lib + `-lcudart_static`, check: isDynamic,
		byHand: `-static-libstdc++ -static-libgcc main.o kernel.o` + lib + `-lcudart_static`,
	},
	{
		name: "static-pie-with-static-runtime", prepare: kernelUser, cxx: true,
		words: `-static-pie main.o kernel.o` + lib + `-lcudart_static`, check: isDynamic,
		byHand: `-static-libstdc++ -static-libgcc main.o kernel.o` + lib + `-lcudart_static`,
	},
	{
		name: "static-keeps-archives", prepare: driverUser + `ar rcs libmine.a driver.o; gcc -shared driver.o -o libmine.so`,
		words: `-static main.o -L. -lmine` + stubs + `-lcuda`, check: `dynamic_lacks linked libmine; ` + isDynamic,
		byHand: `main.o libmine.a` + stubs + `-lcuda`,
	},
	{
		name: "device-runtime-too-early", prepare: deviceRuntimeUser, cxx: true,
		words: `main.o` + lib + `-lcudadevrt -L. -lgpu -lcudart`, check: noRunPath,
		byHand: `main.o` + lib + `-L. -lgpu -lcudadevrt -lcudart`,
	},
	{
		name: "device-runtime-absent", prepare: deviceRuntimeUser, cxx: true,
		words: `main.o` + lib + `-L. -lgpu -lcudart`, check: noRunPath,
		byHand: `main.o` + lib + `-L. -lgpu -lcudadevrt -lcudart`,
	},
	{
		name: "object-not-pic", prepare: kernelUser + picKernel, recorded: true, cxx: true,
		words: `-shared kernel.o` + lib + `-lcudart`, check: worksAsDSO,
		byHand: `-shared pic.o` + lib + `-lcudart`,
	},
	{
		name: "archive-member-not-pic", prepare: kernelUser + picKernel + `ar rcs libparts.a kernel.o`, recorded: true, cxx: true,
		words: `-shared -Wl,-u,compute -L. -lparts` + lib + `-lcudart`, check: worksAsDSO,
		byHand: `-shared pic.o` + lib + `-lcudart`,
	},
	{
		name: "no-toolkit-folder", prepare: runtimeUser,
		words:  `main.o runtime.o -lcudart`,
		byHand: asIs + lib,
	},
	{
		name: "lib-for-lib64", prepare: runtimeUser + `mkdir toolkit; ln -s "$CUDA"/{bin,include,lib64} toolkit/`,
		words:  `main.o runtime.o -Ltoolkit/lib -lcudart`,
		byHand: asIs + `-Ltoolkit/lib64`,
	},
	{
		name: "driver-only-in-stubs", prepare: driverUser, absent: noDriver,
		words: `main.o driver.o` + lib + `-lcuda`, check: noRunPath,
		byHand: asIs + stubs,
	},
	{
		name: "nvml-only-in-stubs", prepare: calling + `nvmlShutdown`, absent: noDriver,
		words: `main.o libuser.a` + lib + `-lnvidia-ml`, check: noRunPath,
		byHand: asIs + stubs,
	},
	{
		name: "versioned-name-only", prepare: runtimeUser + `mkdir wheel; cp "$CUDA/lib64/libcudart.so.$CUDA_MAJOR" wheel/`,
		words: `main.o runtime.o -Lwheel -lcudart`, check: `dynamic_has linked 'NEEDED.*libcudart'; runs ./linked`,
		byHand: `main.o runtime.o wheel/*`,
	},
	{
		name: "library-needs-runtime", absent: []string{"libcudart.so"},
		prepare: runtimeUser + `gcc -shared runtime.o` + lib + `-lcudart -o libgpu.so`,
		words:   `main.o -L. -lgpu`, check: noRunPath,
		byHand: asIs + `-Wl,-rpath-link,"$CUDA/lib64"`,
	},
	{
		name: "library-needs-driver", absent: noDriver,
		prepare: driverUser + `gcc -shared driver.o` + stubs + `-lcuda -o libgpu.so`,
		words:   `main.o -L. -lgpu`, check: noRunPath,
		byHand: asIs + `-Wl,--allow-shlib-undefined`,
	},
	{
		name: "runtime-needs-libc-parts", prepare: runtimeUser + oldGlibc, cuda: "12.9", toolchains: []string{"sysroot2.17"},
		words: withOldGlibc + `$([[ $LINKER != bfd ]] || echo -Wl,-nostdlib) main.o runtime.o` + lib + `-lcudart`, check: noRunPath,
		byHand: asIs + `-Wl,-rpath-link,old/lib64`,
	},
	{
		// The static runtime lets the program start with no loader path.
		name: "runtime-not-named", prepare: kernelUser, cxx: true,
		words: `main.o kernel.o`, check: `has <(./linked) ^ok`,
		byHand: asIs + lib + `-lcudart_static`,
	},
	{
		name: "driver-not-named", prepare: driverUser,
		words: `main.o driver.o`, check: noRunPath,
		byHand: asIs + stubs + `-lcuda`,
	},
	{
		name: "toolkit-library-not-named", prepare: calling + `curandGetVersion`,
		words:  `main.o libuser.a` + lib + `-lcudart`,
		byHand: asIs + `-lcurand`,
	},
	{
		name: "archive-needs-cublaslt", prepare: calling + `cublasLtGetVersion`,
		words:  `main.o libuser.a` + lib + `-lcublas`,
		byHand: asIs + `-lcublasLt`,
	},
	{
		name: "archive-needs-culibos", prepare: calling + `culibosGetCpuTime`,
		words:  `main.o libuser.a` + lib + `-lcudart_static`,
		byHand: asIs + `-lculibos`,
	},
	{
		name: "nccl-not-named",
		prepare: calling + `ncclGetVersion; mkdir nccl; ln -s libnccl.so.2 nccl/libnccl.so
			echo 'void ncclGetVersion(void) {}' | gcc -shared -fPIC -Wl,-soname,libnccl.so.2 -x c - -o nccl/libnccl.so.2`,
		words: `main.o libuser.a -Lnccl` + lib + `-lcudart`, check: `runs ./linked nccl`,
		byHand: asIs + `-lnccl`,
	},
	{
		name: "shared-runtime-too-early", prepare: runtimeUser,
		words:  `-Wl,--as-needed` + lib + `-lcudart main.o runtime.o`,
		byHand: asIs + `-lcudart`,
	},
	{
		name: "static-runtime-too-early", prepare: runtimeUser,
		words:  lib + `-lcudart_static main.o runtime.o`,
		byHand: asIs + `-lcudart_static`,
	},
	{
		name: "runtime-only-reached-through-library",
		prepare: runtimeUser + `gcc -shared -Dcompute=other -fPIC -I"$CUDA/include" runtime.c` + lib +
			`-lcudart -Wl,-rpath,"$CUDA/lib64" -o libgpu.so`,
		words:  `main.o runtime.o -L. -Wl,--no-as-needed -lgpu`,
		check:  `dynamic_has linked 'NEEDED.*libcudart'; runs ./linked .`,
		byHand: asIs + lib + `-lcudart`,
	},
	{
		name: "cxx-runtime-missing", prepare: kernelUser,
		words:  `main.o kernel.o` + lib + `-lcudart`,
		byHand: asIs + `-lstdc++`,
	},
	{
		name: "openmp-runtime-missing", cxx: true,
		prepare: `use main.cpp openmp.cu; nvcc -Xcompiler -fopenmp -c openmp.cu; g++ -c main.cpp`,
		words:   `main.o openmp.o` + lib + `-lcudart`,
		byHand:  asIs + `-lgomp`,
	},
	{
		name: "static-runtime-on-old-glibc", prepare: runtimeUser + oldGlibc, cuda: "12.9", toolchains: []string{"sysroot2.17"},
		words:  withOldGlibc + `main.o runtime.o` + lib + `-lcudart_static`,
		check:  `lacks <(readelf -V linked) 'GLIBC_2\.(1[89]|[2-9][0-9])'; runs ./linked`,
		byHand: asIs + `-ldl -lrt -lpthread`,
	},
	{
		name: "retired-library-unused", prepare: runtimeUser,
		words:  `main.o runtime.o` + lib + `-lcudart -lnvToolsExt`,
		byHand: `main.o runtime.o` + lib + `-lcudart`,
	},
	{
		name: "placeholder-unused", prepare: runtimeUser,
		words:  `main.o runtime.o` + lib + `-lCUDA_cublas_device_LIBRARY-NOTFOUND -lcudart`,
		byHand: `main.o runtime.o` + lib + `-lcudart`,
	},
	{
		name: "old-runtime-shadows-new", cuda: "12.9", toolchains: []string{"cudalibs9.2"},
		prepare: calling + `cudaGetDeviceProperties_v2; mkdir distro; cp -a "$(toolchain cudalibs9.2)"/lib/libcudart.so* distro/`,
		words:   `main.o user.o -Ldistro` + lib + `-lcudart`,
		check:   `dynamic_lacks linked 'libcudart\.so\.9'; runs ./linked`,
		byHand:  `main.o user.o` + lib + `-lcudart`,
	},
	{
		name: "indirect-library-lacks-runtime", cxx: true,
		prepare: kernelUser + picKernel + `g++ -shared pic.o -o libbare.so; objcopy --redefine-sym compute=middle main.o
			echo 'int compute(void); int middle(void) { return compute(); }' |
				gcc -shared -fPIC -xc - -L. -lbare -Wl,-rpath,"$PWD" -o libmiddle.so`,
		words: `main.o -L. -lmiddle` + lib, check: `runs ./linked .`,
		byHand: asIs + `-Wl,--no-as-needed -lcudart`,
	},
	{
		name: "own-archive-before-objects", prepare: runtimeUser + `ar rcs libmine.a runtime.o`,
		words: `-L. -lmine main.o` + lib + `-lcudart`, byHand: asIs + `-lmine -lcudart`,
	},
	{
		name: "static-runtime-hidden-from-library",
		prepare: runtimeUser + `gcc -shared -Wl,-z,now runtime.o -o libgpu.so
			gcc -Dcompute=other -I"$CUDA/include" -c runtime.c -o other.o`,
		words:  `main.o other.o -L. -lgpu` + lib + `-lcudart_static`,
		check:  `lacks <(nm --defined-only linked) ' cudaGetDeviceCount$'; runs ./linked .`,
		byHand: `main.o other.o -L. -lgpu` + lib + `-lcudart`,
	},
	{
		// The padding has no bytes, and bfd moves that out of the way by itself. gold and mold have no cure.
		name: "device-code-over-two-gigabytes", cxx: true, linkers: []string{"lld"},
		prepare: kernelUser + `use bulk.s; as bulk.s -o bulk.o
			echo 'SECTIONS { .nv_fatbin : { *(.nv_fatbin) } } INSERT AFTER .bss;' >last.ld`,
		words:  `-Wl,--build-id=none main.o kernel.o bulk.o` + lib + `-lcudart`,
		byHand: asIs + `-Wl,-T,last.ld`,
	},
	{
		name: "shared-library-loses-runtime", prepare: runtimeUser,
		words: `-shared -Wl,--as-needed` + lib + `-lcudart runtime.o`, check: worksAsDSO,
		byHand: asIs + `-lcudart`,
	},
}
