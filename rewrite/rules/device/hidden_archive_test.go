package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestHiddenArchive(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh main.c; nvcc -dc caller.cu callee.cu; ar rcs libgpu.a caller.o callee.o; gcc -c main.c
		object module.o '__fatbinwrap_1 main' __cudaRegisterLinkedBinary_1; object linked.o __cudaRegisterLinkedBinary_1`)
	bench.Check(&HiddenArchive,
		ruletest.Case{Line: `nvcc main.o -Xlinker libgpu.a`, Want: `-Xlinker libgpu.a -Xnvlink libgpu.a$`},
		ruletest.Case{Line: `nvcc main.o`},
		ruletest.Case{Line: `nvcc main.o -Xlinker libgpu.a`, Messages: "Undefined reference to", Want: `-Xnvlink libgpu.a$`},
		ruletest.Case{Line: `nvcc main.o -Xlinker libgpu.a`, Messages: "other"},
		ruletest.Case{Line: `nvcc -nodlink main.o -Xlinker libgpu.a`, Messages: "Undefined reference to"},
		ruletest.Case{Line: `nvcc main.o libgpu.a -Xlinker ./libgpu.a`, Messages: "Undefined reference to"},
		ruletest.Case{Line: `nvcc linked.o -Xlinker module.o`, Messages: "Undefined reference to"},
	)
}
