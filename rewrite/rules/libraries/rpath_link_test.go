package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestRPathLink(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main f
		shared libgpu.so f cudaMalloc cuda/lib64/libcudart.so; shared libdriver.so f cuInit cuda/lib64/stubs/libcuda.so`)
	bench.Check(&RPathLink,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Want: `-Wl,-rpath-link,cuda/lib64$`},
		ruletest.Case{Line: `gcc a.o libdriver.so -Lcuda/lib64`, Want: `work: .*/libcuda.so.1 cuda/lib64/stubs/libcuda.so`},
	)
}
