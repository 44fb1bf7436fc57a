package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestMissingRuntime(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main 'cudaMalloc __cxa_guard_acquire'`)
	bench.Check(&MissingRuntime,
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcudart`, Want: `-lcudart -lstdc\+\+$`},
		ruletest.Case{Line: `gcc user.o -Lcuda/lib64 -lcudart`, Facts: evidence.WasStatic, Want: `/libstdc\+\+\.a$`},
		ruletest.Case{Line: `gcc -nodefaultlibs user.o -Lcuda/lib64 -lcudart -lc`},
	)
}
