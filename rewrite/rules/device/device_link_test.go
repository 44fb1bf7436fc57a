package device

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestDeviceLink(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh main.c; nvcc -arch=sm_80 -Xcompiler -fPIC -dc caller.cu callee.cu; gcc -c main.c; object entry.o PyInit_ext`)
	bench.Check(&DeviceLink,
		ruletest.Case{Line: `g++ main.o caller.o callee.o`, Want: `-dlink .*code=sm_80 caller.o callee.o.*=> main.o \S+/device-link.o caller.o callee.o$`},
		ruletest.Case{Line: `g++ -shared entry.o caller.o callee.o -o ext.so`, Want: `^repair:`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o`},
	)
}
