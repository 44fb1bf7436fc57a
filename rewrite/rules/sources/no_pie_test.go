package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNoPIE(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; echo 'int n; int main(void) { return (long)&n; }' | gcc -fno-pie -c -xc - -o fixed.o
		object free.o main`)
	bench.Check(&NoPIE,
		ruletest.Case{Line: `gcc -pie fixed.o -Lcuda/lib64 -lcudart`, Want: `=> fixed.o -Lcuda/lib64 -lcudart -no-pie$`},
		ruletest.Case{Line: `gcc -shared fixed.o -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `ld -pie fixed.o -Lcuda/lib64 -lcudart`, Messages: "fixed.o: recompile with -fPIE", Want: `^advice: .*link with -no-pie$`},
		ruletest.Case{Line: `nvcc fixed.o`, Messages: "collect2: fixed.o: recompile with -fPIE", Want: `link with -Xcompiler -no-pie => fixed.o -Xcompiler -no-pie$`},
		ruletest.Case{Line: `gcc fixed.o -Lcuda/lib64 -lcudart`, Messages: "collect2: fixed.o: other"},
		ruletest.Case{Line: `gcc fixed.o -Lcuda/lib64 -lcudart`, Messages: "collect2: other.o: recompile with -fPIE"},
		ruletest.Case{Line: `gcc free.o -Lcuda/lib64 -lcudart`, Messages: "collect2: free.o: recompile with -fPIE"},
	)
}
