package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestTemplateKernel(t *testing.T) {
	bench := ruletest.WithToolkit(t, "13.0", `echo 'template <class T> __global__ void fill(T*) {} template __global__ void fill(int*);' >fill.cu
		echo 'template <class T> void fill(T*); int main() { fill((int*)0); }' >main.cpp
		nvcc -c fill.cu main.cpp`)
	bench.Check(&TemplateKernel,
		ruletest.Case{Line: `nvcc main.o fill.o`, Want: `^advice: main.o launches the template kernel void fill<int>`},
		ruletest.Case{Line: `nvcc main.o`},
	)
}
