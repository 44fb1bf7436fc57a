package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestGCCFlags(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use main.c; echo -pthread >gcc.rsp
		touch host.cpp`)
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
		ruletest.Case{Line: `nvcc -O2 -fPIC -c main.c`, Want: `=> -O2 -Xcompiler -fPIC -c main.c$`},
		ruletest.Case{Line: `nvcc -Os -O2 -c main.c`, Want: `=> -Xcompiler -Os -O2 -c main.c$`},
		ruletest.Case{Line: `nvcc -O -c main.c`, Want: `=> -Xcompiler -O -c main.c$`},
		ruletest.Case{Line: `nvcc -Werror -fPIC -c main.c`, Want: `=> -Xcompiler -Werror`},
		ruletest.Case{Line: `nvcc -c -fPIC -Werror main.c`, Want: `-Xcompiler -Werror main.c$`},
		ruletest.Case{Line: `nvcc -c main.c -Werror`, Want: `=> -c main.c -Xcompiler -Werror$`},
		ruletest.Case{Line: `nvcc -Werror=format -c main.c`, Want: `=> -Xcompiler -Werror=format -c main.c$`},
		ruletest.Case{Line: `nvcc -Wp,-MD,main.d -c main.c`, Want: `=> -MD -MF main.d -c main.c$`},
		ruletest.Case{Line: `nvcc -Wp,-MMD,main.d -c main.c`, Want: `=> -MMD -MF main.d -c main.c$`},
		ruletest.Case{Line: `nvcc -Wp,-DX -c main.c`, Want: `=> -Xcompiler \S*-DX\S* -c main.c$`},
		ruletest.Case{Line: `nvcc -std=c++1z -c main.c`, Want: `=> -std=c\+\+17 -c main.c$`},
		ruletest.Case{Line: `nvcc -fPIC -Xcompiler @gcc.rsp -c main.c`, Want: `=> -Xcompiler -fPIC -Xcompiler @gcc.rsp -c main.c$`},
		ruletest.Case{Line: `nvcc -u -fname -c main.c`, Want: `=> -Xlinker -u,-fname -c main.c$`},
		ruletest.Case{Line: `nvcc -Wp,-MT,main.o -c main.c`, Want: `=> -MT main.o -c main.c$`},
		// None of these is surely gcc's, or has a form that nvcc takes.
		ruletest.Case{Line: `nvcc -Werror all-warning -c main.c`},
		ruletest.Case{Line: `nvcc -Wp,-MD,main.d,-DX -c main.c`},
		ruletest.Case{Line: `nvcc @absent.rsp -c main.c`},
		ruletest.Case{Line: `nvcc -include-paths -c main.c`},
		ruletest.Case{Line: `nvcc -std gnu11 -c main.c`},
		ruletest.Case{Line: `nvcc -std=gnu11 -c host.cpp`},
		ruletest.Case{Line: `nvcc -std=gnu++71 -c host.cpp`},
		ruletest.Case{Line: `nvcc -fPIC -c main.c`, Messages: "other"},
	)
}
