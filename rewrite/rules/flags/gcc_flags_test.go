package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestGCCFlags(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use main.c; echo -pthread >gcc.rsp`)
	bench.Check(&GCCFlags,
		ruletest.Case{Line: `nvcc -fPIC -c main.c`, Want: `=> -Xcompiler -fPIC -c main.c$`},
		ruletest.Case{Line: `nvcc -O2 -Os -c main.c`, Want: `=> -Xcompiler -Os -c main.c$`},
		ruletest.Case{Line: `nvcc -z now -pipe -Wl,-s main.c`, Want: `=> -Xlinker -z,now -Xcompiler -pipe -Xlinker -s main.c$`},
		ruletest.Case{Line: `nvcc -std=gnu11 -c main.c`, Want: `=> -Xcompiler -std=gnu11 -c`},
		ruletest.Case{Line: `nvcc -std=gnu++1z -c main.c`, Want: `=> -std=c\+\+17 -Xcompiler -std=gnu\+\+1z -c`},
		ruletest.Case{Line: `nvcc -isystem/usr -c main.c`, Want: `=> -isystem /usr -c`},
		ruletest.Case{Line: `nvcc @gcc.rsp -c main.c`, Want: `=> -pthread -c`},
		ruletest.Case{Line: `nvcc -use_fast_mat -c main.c`},
		ruletest.Case{Line: `nvcc -x cu -fPIC -fshort-enums -c main.c`},
	)
}
