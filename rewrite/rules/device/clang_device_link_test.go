package device

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestClangDeviceLink(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object plain.o main cudaMalloc; echo code >code
		objcopy --add-section .llvm.offloading=code --add-section llvm_offload_entries=code plain.o rdc.o`)
	bench.Check(&ClangDeviceLink,
		ruletest.Case{Line: `gcc rdc.o -Lcuda/lib64`, Want: `^advice: rdc.o holds clang's relocatable device code`},
		ruletest.Case{Line: `gcc rdc.o -Lcuda/lib64 -lcudart`, Want: `^advice: rdc.o holds`},
		ruletest.Case{Line: `gcc plain.o -Lcuda/lib64`},
	)
}
