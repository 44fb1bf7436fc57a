package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestProjectLibrary(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main 'cudaMalloc fresh'; shared stale/libcore.so old; archive new/libcore.a fresh`)
	bench.Check(&ProjectLibrary,
		ruletest.Case{Line: `gcc a.o -Lstale -Lnew -lcore -Lcuda/lib64 -lcudart`, Want: `^advice: .*took stale/libcore.so, which lacks it`},
		ruletest.Case{Line: `gcc a.o -Lnew -Lcuda/lib64 -lcudart`, Want: `add -lcore after`},
		ruletest.Case{Line: `gcc a.o -Lstale -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc -Lnew -lcore a.o -Lcuda/lib64 -lcudart`},
	)
}
