package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNewerObjects(t *testing.T) {
	bench := ruletest.WithToolkit(t, "12.9", `use callee.cu; nvcc -dc callee.cu; toolkit old 12.1`)
	bench.Check(&NewerObjects,
		ruletest.Case{Line: `old/bin/nvcc callee.o`, Messages: "nvlink fatal", Want: `^advice: callee.o was compiled by CUDA 12.9`},
		ruletest.Case{Line: `nvcc callee.o`, Messages: "nvlink fatal"},
		ruletest.Case{Line: `old/bin/nvcc callee.o`, Messages: "collect2"},
		ruletest.Case{Line: `old/bin/nvcc callee.o`, Messages: "nvlink error: Undefined reference to 'f'"},
		ruletest.Case{Line: `absent/nvcc callee.o`, Messages: "nvlink fatal"},
	)
}
