package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestOldSysroot(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main f; echo 'GLIBC_9.1 { future; };' >versions
		shared new/libc.so.6 future '' -nostdlib -Wl,--version-script=versions; shared libgpu.so f future -nostdlib new/libc.so.6`)
	bench.Check(&OldSysroot,
		ruletest.Case{Line: `gcc a.o libgpu.so -Lcuda/lib64 -lcudart`, Want: `^advice: libgpu.so needs GLIBC_9.1, and the compiler's \S+ ends at GLIBC_2`},
	)
}
