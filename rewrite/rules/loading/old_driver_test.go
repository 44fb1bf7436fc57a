package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestOldDriver(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; shared system/libcuda.so cuInit; object new.o main cuEntry1; object typo.o main cuTypo`)
	bench.Check(&OldDriver,
		ruletest.Case{Line: `gcc new.o -Lsystem -Lcuda/lib64 -lcuda`,
			Want: `^advice: new.o needs cuEntry1, and the installed driver, system/libcuda.so, is too old`},
		ruletest.Case{Line: `gcc typo.o -Lsystem -Lcuda/lib64 -lcuda`},
	)
}
