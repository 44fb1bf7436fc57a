package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestDeviceFunction(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh; nvcc -Xcompiler -fPIC -dc caller.cu callee.cu; nvcc -c callee.cu -o whole.o`)
	bench.Check(&DeviceFunction,
		ruletest.Case{Line: `nvcc -c caller.cu -o x.o`, Want: `^advice: a kernel calls twice\(int\)`},
		ruletest.Case{Line: `nvcc -dlink caller.o whole.o`, Want: `^advice: whole.o defines twice\(int\) but was compiled without -dc`},
		ruletest.Case{Line: `nvcc -dlink caller.o`, Want: `no object or archive on the line has`},
	)
}
