package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNvccGroup(t *testing.T) {
	bench := ruletest.New(t, `:`)
	bench.Check(&NvccGroup,
		ruletest.Case{Line: `nvcc a.o -Xlinker --start-group,-lx,--end-group`, Messages: "collect2: may not nest groups", Want: `=> a.o -Xlinker -lx$`},
		ruletest.Case{Line: `nvcc a.o -Xlinker --start-group,-lx,--end-group`, Messages: "collect2: other"},
		ruletest.Case{Line: `nvcc a.o -Xlinker --start-group,-lx,--end-group`, Messages: "group.cu(1): error"},
	)
}
