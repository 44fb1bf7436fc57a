package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestNoPIE(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; echo 'int n; int main(void) { return (long)&n; }' | gcc -fno-pie -c -xc - -o fixed.o`)
	bench.Check(&NoPIE,
		ruletest.Case{Line: `gcc -pie fixed.o -Lcuda/lib64 -lcudart`, Want: `=> fixed.o -Lcuda/lib64 -lcudart -no-pie$`},
		ruletest.Case{Line: `gcc -shared fixed.o -Lcuda/lib64 -lcudart`},
	)
}
