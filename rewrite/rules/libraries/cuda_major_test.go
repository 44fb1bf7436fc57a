package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestCUDAMajor(t *testing.T) {
	bench := ruletest.New(t, `toolkit gone 10.2; toolkit cuda 12.9; object a.o main f; shared libgpu.so f cudaMalloc gone/lib64/libcudart.so; rm -r gone
		shared libnew.so f cudaMalloc cuda/lib64/libcudart.so; shared lost/libown.so g; shared libuser.so f g lost/libown.so; rm -r lost`)
	bench.Check(&CUDAMajor,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Want: `^advice: libgpu.so needs libcudart.so.10, which no toolkit`},
		ruletest.Case{Line: `gcc a.o libnew.so -Lcuda/lib64`},
		ruletest.Case{Line: `gcc a.o libuser.so -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64`, Messages: "collect2: other"},
	)
}
