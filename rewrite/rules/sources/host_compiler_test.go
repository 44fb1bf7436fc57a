package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestHostCompiler(t *testing.T) {
	bench := ruletest.New(t, `fake() { printf '#!/bin/sh\necho "#define %s %s"\n' "${3:-__GNUC__}" "$2" | install -D /dev/stdin "$1"; }
		fake new/g++ 14; fake new/g++-9 9; fake new/g++-13 13; fake old/g++ 8; fake old/g++-11 11; fake llvm/clang++ 19 __clang_major__; fake llvm/clang++-15 15 __clang_major__
		toolkit cuda 11.0; mkdir -p cuda/include/crt; echo "#define CUDART_VERSION 11000" >cuda/include/cuda_runtime_api.h
		echo '#error -- unsupported GNU version! gcc versions later than 10' >cuda/include/crt/host_config.h
		fake mixed/g++ 14; fake mixed/g++-9 9; fake mixed/g++-10 10 __clang_major__`)
	bench.Check(&HostCompiler,
		ruletest.Case{Line: `PATH=$PWD/new nvcc -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 10", Want: `=> -c k.cu -ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/new nvcc -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 8", Want: `^advice: .*install g\+\+-8`},
		ruletest.Case{Line: `PATH=$PWD/new nvcc -ccbin g++ -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 10", Want: `^advice: .*pass -ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/llvm nvcc -ccbin clang++ -c k.cu`, Messages: "unsupported clang version! clang version must be less than 16", Want: `^advice: .*is clang 19.*pass -ccbin clang\+\+-15$`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -std=c++20 -c k.cu`, Messages: "not supported with the configured host compiler", Want: `too old for -std=c\+\+20.* -ccbin g\+\+-11$`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin gcc-4.8 -c k.cu`, Messages: "Failed to preprocess host compiler properties", Want: `=> -c k.cu -ccbin g\+\+$`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin aarch64-linux-gnu-g++ -c k.cu`, Messages: "Failed to preprocess host compiler properties", Want: `^advice: .*is not installed`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin /opt/board/bin/g++ -c k.cu`, Messages: "Failed to preprocess host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin mpicxx -c k.cu`, Messages: "Failed to preprocess host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/new nvcc -allow-unsupported-compiler -c k.cu`, Messages: "k.cu(1): error: expected a declaration"},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -c k.cu`, Messages: "/usr/include/c++/14/tuple(1): error: expected a declaration", Want: `-ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -allow-unsupported-compiler -ccbin g++-7 -c k.cu`, Messages: "other"},
		ruletest.Case{Line: `PATH=$PWD/mixed nvcc -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 10", Want: `-ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -allow-unsupported-compiler -c k.cu`, Messages: "/usr/include/c++/14/tuple(1): error: expected a declaration", Want: `-ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -allow-unsupported-compiler -c k.cu`, Messages: "k.cu(1): error: expected a declaration"},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -ccbin gcc-4.8 -c k.cu`, Messages: "host compiler properties", Want: `-ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=$PWD/llvm nvcc -ccbin clang++-7 -c k.cu`, Messages: "host compiler properties", Want: `=> -c k.cu -ccbin clang\+\+$`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin /opt/gcc-7/bin -c k.cu`, Messages: "host compiler properties", Want: `=> -c k.cu -ccbin g\+\+$`},
		ruletest.Case{Line: `PATH=$PWD/new cuda/bin/nvcc -allow-unsupported-compiler -c k.cu`, Messages: "/usr/include/bits/floatn.h(1): error: invalid combination", Want: `-ccbin g\+\+-9$`},
		// An absent compiler is not replaced if it may be for another system, and one that is there is not absent.
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin /opt/gcc-aarch64-linux/bin/g++ -c k.cu`, Messages: "host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin $(uname -m)-w64-mingw32-g++ -c k.cu`, Messages: "host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin g++-7 -target-dir sbsa-linux -c k.cu`, Messages: "host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/old nvcc -ccbin /bin/false -std=c++17 -c k.cu`, Messages: "host compiler properties"},
		ruletest.Case{Line: `PATH=$PWD/old:/bin nvcc -ccbin false -c k.cu`, Messages: "host compiler properties"},
	)
}

func TestAbsentCompilerInAFolderOfItsOwn(t *testing.T) {
	bench := ruletest.New(t, ``)
	bench.Check(&HostCompiler,
		ruletest.Case{Line: `nvcc -ccbin /opt/gcc-aarch64/bin/g++ -c k.cu`, Messages: "host compiler properties", Want: `^advice:`},
		ruletest.Case{Line: `nvcc -ccbin /opt/gcc/4.9/bin/g++ -c k.cu`, Messages: "host compiler properties", Want: `^repair:`},
	)
}
