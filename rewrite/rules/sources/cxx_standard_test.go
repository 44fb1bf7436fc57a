package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestCXXStandard(t *testing.T) {
	bench := ruletest.New(t, `mkdir cuda; echo '#define CUDART_VERSION 13000' >cuda/cuda_runtime_api.h
		printf '#if __cplusplus < 201700\n#error needs C++ 17 or C++20\n#endif\n' >17.cpp
		echo '#error needs C++20' >20.cpp; echo '#error only for C++11' >11.cpp`)
	bench.Check(&CXXStandard,
		ruletest.Case{Line: `g++ -Icuda -std=gnu++11 -c 17.cpp`, Want: `=> -Icuda -std=gnu\+\+17 -c`},
		ruletest.Case{Line: `g++ -Icuda -std=c++1y -c 17.cpp`, Want: `=> -Icuda -std=c\+\+17 -c`},
		ruletest.Case{Line: `g++ -Icuda -c 20.cpp`, Want: `-std=gnu\+\+20$`},
		ruletest.Case{Line: `g++ -Icuda -c 11.cpp`},
		ruletest.Case{Line: `g++ -DNO_CUDA -std=c++11 -c 17.cpp`},
	)
}
