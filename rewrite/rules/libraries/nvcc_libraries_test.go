package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNvccLibraries(t *testing.T) {
	bench := ruletest.New(t, `toolkit wheel 13.0; mv wheel/lib64 wheel/lib; rm wheel/lib/libcudart.so; install -D /bin/false wheel/bin/nvcc; object a.o main`)
	bench.Check(&NvccLibraries,
		ruletest.Case{Line: `wheel/bin/nvcc a.o`, Messages: "cannot find -lcudart_static", Want: `=> a.o -Lwheel/lib$`},
		ruletest.Case{Line: `wheel/bin/nvcc a.o -Lwheel/lib`, Messages: "cannot find -lcudadevrt", Want: `^advice: .*libcudadevrt.a.*cuda-cudart-dev-13-0`},
		ruletest.Case{Line: `wheel/bin/nvcc a.o -cudart shared`, Messages: "cannot find -lcudart", Want: `=> a.o -cudart none -Xlinker wheel/lib/libcudart.so.13$`},
		ruletest.Case{Line: `wheel/bin/nvcc a.o -lother`, Messages: "cannot find -lother"},
		ruletest.Case{Line: `wheel/bin/nvcc a.o -Lwheel/lib`, Messages: "cannot find -lcudart_static"},
		ruletest.Case{Line: `wheel/bin/nvcc a.o -cudart none -lcudart`, Messages: "cannot find -lcudart"},
		ruletest.Case{Line: `absent/nvcc a.o`, Messages: "cannot find -lcudart_static"},
	)
}
