package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestShadowedLibrary(t *testing.T) {
	bench := ruletest.New(t, `toolkit old 12.1; toolkit new 12.9 cudaNew; object user.o main cudaNew`)
	bench.Check(&ShadowedLibrary,
		ruletest.Case{Line: `gcc user.o -Lold/lib64 -Lnew/lib64 -lcudart`, Want: `=> user.o -Lold/lib64 -Lnew/lib64 new/lib64/libcudart.so$`},
		ruletest.Case{Line: `gcc user.o old/lib64/libcudart.so -Lnew/lib64`},
		ruletest.Case{Line: `CUDA_HOME=$PWD/new gcc user.o -Lold/lib64 -lcudart`},
	)
}
