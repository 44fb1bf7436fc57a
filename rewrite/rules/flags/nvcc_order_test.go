package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestNvccOrder(t *testing.T) {
	bench := ruletest.New(t, `archive libone.a f; shared libtwo.so.1 f; shared libother.so.1 g; object a.o main f
		shared libfirst.so _init '' -nostdlib; shared libsecond.so.1 _init '' -nostdlib`)
	bench.Check(&NvccOrder,
		ruletest.Case{Line: `nvcc a.o -L. -lone -Xlinker libtwo.so.1`, Messages: "fatal", Stale: true, Want: `=> a.o -L. -Xlinker -lone -Xlinker libtwo.so.1$`},
		ruletest.Case{Line: `nvcc a.o -Xlinker libtwo.so.1 libone.a`, Messages: "fatal", Stale: true, Want: `=> a.o -Xlinker libtwo.so.1 -Xlinker libone.a$`},
		ruletest.Case{Line: `nvcc a.o -L. -lone -Xlinker libother.so.1`, Messages: "fatal", Stale: true},
		ruletest.Case{Line: `nvcc a.o libone.a -Xlinker libtwo.so.1`, Messages: "fatal", Stale: true},
		ruletest.Case{Line: `nvcc a.o -L. -lone -Xlinker libtwo.so.1`, Messages: "fatal"},
		ruletest.Case{Line: `nvcc -dlink a.o -L. -lone -Xlinker libtwo.so.1`, Messages: "fatal", Stale: true},
		ruletest.Case{Line: `nvcc a.o -L. -lone -Xlinker libone.a`, Messages: "fatal", Stale: true},
		ruletest.Case{Line: `nvcc a.o -L. -lone libtwo.so.1`, Messages: "fatal", Stale: true},
		ruletest.Case{Line: `nvcc a.o -L. -lfirst -Xlinker libsecond.so.1`, Messages: "fatal", Stale: true},
	)
}
