package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestRetiredArch(t *testing.T) {
	bench := ruletest.WithToolkit(t, "13.0", `touch k.cu`)
	bench.Check(&RetiredArch,
		ruletest.Case{Line: `nvcc -gencode arch=compute_70,code=sm_70 -gencode arch=compute_80,code=sm_80 -c k.cu`, Want: `=> -gencode arch=compute_80,code=sm_80 -c`},
		ruletest.Case{Line: `nvcc -arch=sm_130 -c k.cu`},
	)
}
