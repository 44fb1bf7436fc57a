package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestRPathLink(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main f
		shared libgpu.so f cudaMalloc cuda/lib64/libcudart.so; shared libdriver.so f cuInit cuda/lib64/stubs/libcuda.so
		shared own/libown.so g; shared libuser.so f g own/libown.so; toolkit open 12.9; chmod -R a+w open`)
	bench.Check(&RPathLink,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Want: `-Wl,-rpath-link,cuda/lib64$`},
		ruletest.Case{Line: `gcc a.o libdriver.so -Lcuda/lib64`, Want: `work: .*/libcuda.so.1 cuda/lib64/stubs/libcuda.so`},
		ruletest.Case{Line: `gcc a.o libuser.so -Lown -Lcuda/lib64 -lcudart`, Want: `-Wl,-rpath-link,own$`},
		ruletest.Case{Line: `gcc a.o libuser.so -Lcuda/lib64 -lcudart`},
		// In these, the linker misses no dependency, or the only copy is not to be trusted.
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Messages: "collect2"},
		ruletest.Case{Line: `gcc a.o libgpu.so -Wl,-rpath-link,cuda/lib64`, Messages: "collect2: libcudart.so.12 (-rpath-link)"},
		ruletest.Case{Line: `gcc a.o libgpu.so -Wl,-rpath,cuda/lib64`, Messages: "collect2: libcudart.so.12.9 (-rpath-link)"},
		ruletest.Case{Line: `CUDA_HOME=$PWD/open gcc a.o libgpu.so`},
	)
}
