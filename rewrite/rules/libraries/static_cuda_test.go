package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestStaticCUDA(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main 'cudaMalloc helper'; object plain.o main; archive libx.a helper; shared libx.so helper`)
	bench.Check(&StaticCUDA,
		ruletest.Case{Line: `gcc -static user.o -L. -lx -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc user.o -L. -l:libx.a -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -static plain.o -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `uses none of it.*=> -static plain.o -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc -static plain.o -Lcuda/lib64 -lcudart_static`},
	)
}
