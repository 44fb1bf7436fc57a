package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/test/ruletest"
)

func TestRetiredLibrary(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object plain.o main; object user.o main nvtxMarkA
		weak() { echo "__attribute__((weak)) void $2(); int main() { if ($2) $2(); }" | gcc -fPIC -c -xc - -o $1; }
		weak maybe_nvtx.o nvtxMarkA; weak maybe_blas.o cublasCreate; object blas.o f cublasCreate
		toolkit old 11.8; shared old/lib64/libnvToolsExt.so nvtxMarkA
		cp -r old open; chmod -R a+w open`)
	bench.Check(&RetiredLibrary,
		ruletest.Case{Line: `gcc plain.o -lnvToolsExt -lCUDA_cublas_device_LIBRARY-NOTFOUND -Lcuda/lib64`, Want: `=> plain.o -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc user.o -lnvToolsExt -Lcuda/lib64`, Want: `^advice: user.o calls nvtxMarkA`},
		ruletest.Case{Line: `gcc -shared user.o`, Effects: evidence.DroppedLibrary, Want: `^advice: .* calls nvtxMarkA`},
		ruletest.Case{Line: `gcc -shared user.o`},
		ruletest.Case{Line: `gcc plain.o -lCUDA_cublas_LIBRARY-NOTFOUND`, Want: `placeholder.*=> plain.o$`},
		ruletest.Case{Line: `gcc maybe_blas.o -lnvToolsExt -Lcuda/lib64`, Want: `=> maybe_blas.o -Lcuda/lib64$`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/open gcc plain.o -lnvToolsExt`},
		ruletest.Case{Line: `gcc user.o -lnvToolsExt -lCUDA_cublas_LIBRARY-NOTFOUND -Lcuda/lib64`, Want: `^advice: .*\nrepair: .*=> user.o -lnvToolsExt -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc plain.o -Wl,--whole-archive -lnvToolsExt -Wl,--no-whole-archive -Lcuda/lib64`, Want: `^repair:`},
		// Without these names the link would succeed, and make another program.
		ruletest.Case{Line: `gcc maybe_nvtx.o -lnvToolsExt -Lcuda/lib64`, Want: `^advice: maybe_nvtx.o calls nvtxMarkA`},
		ruletest.Case{Line: `gcc maybe_blas.o -lCUDA_cublas_LIBRARY-NOTFOUND`, Want: `^advice: .*uses cublasCreate if it is there`},
		ruletest.Case{Line: `gcc plain.o -Wl,--whole-archive -lCUDA_cublas_LIBRARY-NOTFOUND -Wl,--no-whole-archive`, Want: `^advice: .*asks for all of it`},
		ruletest.Case{Line: `gcc plain.o -lZLIB_LIBRARY-NOTFOUND -Lcuda/lib64 -lcudart`, Want: `^advice: .*not one of CUDA's`},
		// These are for other rules.
		ruletest.Case{Line: `gcc plain.o -lnone -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/old gcc plain.o -lnvToolsExt`},
		ruletest.Case{Line: `gcc plain.o -lnvToolsExt`, Messages: "plain.c:1: error: -lnvToolsExt"},
		// Once a name is dropped, the output must not lack its symbols.
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcudart`, Effects: evidence.DroppedLibrary, Want: `^advice: user.o calls nvtxMarkA`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc -shared blas.o`, Effects: evidence.DroppedPlaceholder, Want: `^advice: .*the missing library would have defined`},
		ruletest.Case{Line: `gcc -shared blas.o`, Effects: evidence.DroppedLibrary},
	)
}
