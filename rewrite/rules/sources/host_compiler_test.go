package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestHostCompiler(t *testing.T) {
	bench := ruletest.New(t, `fake() { printf '#!/bin/sh\necho "#define %s %s"\n' "${3:-__GNUC__}" "$2" | install -D /dev/stdin "$1"; }
		fake new/g++ 14; fake new/g++-9 9; fake new/g++-13 13; fake old/g++ 8; fake old/g++-11 11; fake llvm/clang++ 19 __clang_major__; fake llvm/clang++-15 15 __clang_major__`)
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
	)
}
