package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestHiddenRuntime(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; shared libgpu.so f cudaMalloc; object a.o main f
		shared libother.so f absent; object user.o main cudaMalloc; archive alone/libcudart_static.a cudaMalloc '' -fvisibility=hidden`)
	bench.Check(&HiddenRuntime,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64 -lcudart_static`, Want: `=> a.o libgpu.so -Lcuda/lib64 -Wl,--no-as-needed,-lcudart,--as-needed$`},
		ruletest.Case{Line: `gcc a.o libother.so -Lcuda/lib64 -lcudart_static`},
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudart_static user.o`},
		ruletest.Case{Line: `gcc a.o libgpu.so -Lalone -lcudart_static`, Want: `^advice: .*hides its symbols`},
		ruletest.Case{Line: `cuda/bin/nvcc a.o libgpu.so -cudart static`, Messages: "collect2", Want: `=> a.o libgpu.so -cudart shared`},
	)
}
