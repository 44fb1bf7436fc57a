package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestCUDAMajor(t *testing.T) {
	bench := ruletest.New(t, `toolkit gone 10.2; toolkit cuda 12.9; object a.o main f; shared libgpu.so f cudaMalloc gone/lib64/libcudart.so; rm -r gone`)
	bench.Check(&CUDAMajor,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Want: `^advice: libgpu.so needs libcudart.so.10, which no toolkit`},
	)
}
