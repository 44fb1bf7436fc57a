package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestStubRunPath(t *testing.T) {
	bench := ruletest.New(t, `object a.o main; stub stubs/libcuda.so.1; shared own/libcuda.so.1 cuInit`)
	bench.Check(&StubRunPath,
		ruletest.Case{Line: `gcc a.o -Wl,-rpath,stubs:lib -Wl,-rpath,stubs`, Want: `^note: .*=> a.o -Wl,-rpath,lib$`},
		ruletest.Case{Line: `gcc a.o -Wl,-rpath,stubs::`, Want: `out of the run path$`},
		ruletest.Case{Line: `gcc a.o -Wl,-rpath,own`},
		ruletest.Case{Line: `gcc a.o -Wl,-rpath,stubs:: -Wl,-rpath,stubs`, Want: `out of the run path$`},
	)
}
