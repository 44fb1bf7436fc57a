package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestPermissive(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `echo 'template <class T> T* f(void* p) { return p; } int* n = f<int>(0);' >cast.cpp
		echo 'int broken = ;' | cat cast.cpp - >broken.cpp`)
	bench.Check(&Permissive,
		ruletest.Case{Line: `g++ -I$CUDA/include -c cast.cpp`, Want: `cast.cpp:1 is not valid C\+\+.* -fpermissive$`},
		ruletest.Case{Line: `nvcc -c cast.cpp`, Want: `-Xcompiler -fpermissive$`},
		ruletest.Case{Line: `nvcc -c broken.cpp`},
		ruletest.Case{Line: `g++ -c cast.cpp`},
	)
}
