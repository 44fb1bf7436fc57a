package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestHiddenRuntime(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; shared libgpu.so f cudaMalloc; object a.o main f`)
	bench.Check(&HiddenRuntime,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64 -lcudart_static`, Want: `=> a.o libgpu.so -Lcuda/lib64 -Wl,--no-as-needed,-lcudart,--as-needed$`},
	)
}
