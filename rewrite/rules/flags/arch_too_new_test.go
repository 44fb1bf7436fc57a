package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestArchTooNew(t *testing.T) {
	bench := ruletest.WithToolkit(t, "12.1", `touch k.cu`)
	bench.Check(&ArchTooNew,
		ruletest.Case{Line: `nvcc -arch=sm_120 -c k.cu`, Want: `^advice: CUDA 12.1 .* use CUDA 12.8.*code=compute_90$`},
		ruletest.Case{Line: `nvcc -arch=sm_35 -c k.cu`},
	)
}
