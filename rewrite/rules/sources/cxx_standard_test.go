package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestCXXStandard(t *testing.T) {
	bench := ruletest.New(t, `mkdir cuda; echo '#define CUDART_VERSION 13000' >cuda/cuda_runtime_api.h
		printf '#if __cplusplus < 201700\n#error needs C++ 17 or C++20\n#endif\n' >17.cpp
		echo '#error needs C++20' >20.cpp; echo '#error only for C++11' >11.cpp
		cp 20.cpp 20.c; echo '#error not for C++98' >98.cpp; printf '#error needs C++20\n#error needs C++17\n' >both.cpp; echo '#warning needs C++20' >warns.cpp; echo 'broken' >>warns.cpp`)
	bench.Check(&CXXStandard,
		ruletest.Case{Line: `g++ -Icuda -std=gnu++11 -c 17.cpp`, Want: `=> -Icuda -std=gnu\+\+17 -c`},
		ruletest.Case{Line: `g++ -Icuda -std=c++1y -c 17.cpp`, Want: `=> -Icuda -std=c\+\+17 -c`},
		ruletest.Case{Line: `g++ -Icuda -c 20.cpp`, Want: `-std=gnu\+\+20$`},
		ruletest.Case{Line: `g++ -Icuda -c 11.cpp`},
		ruletest.Case{Line: `g++ -DNO_CUDA -std=c++11 -c 17.cpp`},
		ruletest.Case{Line: `g++ -Icuda -std=c++11 -c both.cpp`, Want: `=> -Icuda -std=c\+\+20 -c both.cpp$`},
		ruletest.Case{Line: `nvcc -Icuda -c 20.cpp`, Messages: "20.cpp:1:2: error: #error needs C++20\n", Want: `=> -Icuda -c 20.cpp -std=c\+\+20$`},
		ruletest.Case{Line: `nvcc -Icuda -std c++11 -c 20.cpp`, Messages: "20.cpp:1:2: error: #error needs C++20\n", Want: `=> -Icuda -std=c\+\+20 -c 20.cpp$`},
		ruletest.Case{Line: `nvcc -Icuda -c 20.cpp`, Messages: "not supported with the configured host compiler\n20.cpp:1:2: error: #error needs C++20\n"},
		ruletest.Case{Line: `gcc -Icuda -c 20.c`},
		ruletest.Case{Line: `g++ -Icuda -c 98.cpp`},
		ruletest.Case{Line: `g++ -Icuda -c warns.cpp`},
		ruletest.Case{Line: `nvcc -Icuda -DA=c++11 -c 20.cpp`, Messages: "20.cpp:1:2: error: #error needs C++20\n", Want: `=> -Icuda -DA=c\+\+11 -c 20.cpp -std=c\+\+20$`},
	)
}
