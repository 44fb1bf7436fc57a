package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestHostLTO(t *testing.T) {
	bench := ruletest.New(t, `object fat.o main '' -flto -ffat-lto-objects; object slim.o main '' -flto`)
	bench.Check(&HostLTO,
		ruletest.Case{Line: `gcc fat.o`, Messages: "symbol fatbinData is already defined; collect2", Want: `=> fat.o -fno-lto$`},
		ruletest.Case{Line: `gcc slim.o`, Messages: "symbol fatbinData is already defined; collect2", Want: `^advice: slim.o holds`},
	)
}
