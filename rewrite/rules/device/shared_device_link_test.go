package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestSharedDeviceLink(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use callee.cu; nvcc -Xcompiler -fPIC -dc callee.cu; object entry.o PyInit_ext
		object lazy.o f cudaMalloc`)
	bench.Check(&SharedDeviceLink,
		ruletest.Case{Line: `g++ -shared callee.o`, Want: `^note: callee.o holds relocatable device code`},
		ruletest.Case{Line: `g++ -shared entry.o callee.o -o ext.so`},
		ruletest.Case{Line: `g++ -shared lazy.o`},
	)
}
