package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestLibraryOrder(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main cudaMalloc; object driver.o f cuInit`)
	bench.Check(&LibraryOrder,
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudart user.o`, Want: `=> -Lcuda/lib64 -lcudart user.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart user.o`, Want: `^repair: .*user.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64/stubs -lcuda driver.o`, Want: `^note:`},
	)
}
