package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestRemovedFunction(t *testing.T) {
	bench := ruletest.New(t, `toolkit new 13.0 cudaDeviceSynchronize cudaGetDeviceProperties
		object old.o main cudaThreadSynchronize; object props.o main 'cudaThreadSynchronize cudaGetDeviceProperties'; object bind.o main cudaBindTexture`)
	bench.Check(&RemovedFunction,
		ruletest.Case{Line: `gcc old.o -Lnew/lib64 -lcudart`, Want: `return cudaDeviceSynchronize\(\); .* => .*cudaThreadSynchronize.o old.o`},
		ruletest.Case{Line: `gcc props.o -Lnew/lib64 -lcudart`, Want: `^advice: .*compile it again`},
		ruletest.Case{Line: `gcc bind.o -Lnew/lib64 -lcudart`, Want: `^advice: .*texture objects`},
		ruletest.Case{Line: `gcc -shared old.o -Lnew/lib64 -lcudart`, Want: `^note:`},
	)
}
