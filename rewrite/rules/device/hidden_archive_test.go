package device

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestHiddenArchive(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh main.c; nvcc -dc caller.cu callee.cu; ar rcs libgpu.a caller.o callee.o; gcc -c main.c`)
	bench.Check(&HiddenArchive,
		ruletest.Case{Line: `nvcc main.o -Xlinker libgpu.a`, Want: `-Xlinker libgpu.a -Xnvlink libgpu.a$`},
		ruletest.Case{Line: `nvcc main.o`},
	)
}
