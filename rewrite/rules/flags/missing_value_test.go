package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestMissingValue(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `touch k.cu`)
	bench.Check(&MissingValue,
		ruletest.Case{Line: `nvcc -Xcompiler -arch=sm_90 -c k.cu`, Want: `takes -arch=sm_90 for it.* => -arch=sm_90 -c k.cu$`},
		ruletest.Case{Line: `nvcc -Xcompiler -gencode arch=compute_90,code=sm_90 -c k.cu`, Want: `=> -gencode arch=compute_90,code=sm_90 -c k.cu$`},
		ruletest.Case{Line: `nvcc -arch -c k.cu`, Want: `=> -c k.cu$`},
		ruletest.Case{Line: `nvcc -ccbin -DX -c k.cu`, Want: `=> -DX -c k.cu$`},

		ruletest.Case{Line: `nvcc -Xcompiler -fno-such-option -c k.cu`},
		ruletest.Case{Line: `nvcc -Xcompiler -march=no-such-cpu -c k.cu`},
		ruletest.Case{Line: `nvcc -Xcompiler -O2 -Xcompiler -v -Xcompiler -isystem -Xcompiler . -c k.cu`, Messages: "error: '-O2' '-v' '-isystem'"},
		ruletest.Case{Line: `nvcc -Xptxas -v -Werror -c k.cu`, Messages: "error: '-v' '-c'"},
		ruletest.Case{Line: `nvcc -I -O2 -c k.cu`, Messages: "other"},
	)
}
