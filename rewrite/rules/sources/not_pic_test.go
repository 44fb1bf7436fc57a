package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestNotPIC(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; echo 'int n; int* f(void) { return &n; }' >fixed.c; gcc -fno-pie -c fixed.c`)
	bench.Check(&NotPIC,
		ruletest.Case{Line: `gcc -shared fixed.o -Lcuda/lib64 -lcudart`, Want: `^advice: fixed.o was compiled without -fPIC`},
		ruletest.Case{Line: `gcc -shared -fno-pie fixed.c -Lcuda/lib64 -lcudart`, Want: `=> .* -lcudart -fPIC$`},
		ruletest.Case{Line: `gcc -shared fixed.o`},
	)
}
