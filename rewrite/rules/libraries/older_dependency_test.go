package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestOlderDependency(t *testing.T) {
	bench := ruletest.New(t, `shared new/libcublasLt.so.12 'cublasLtOld cublasLtNew'; shared old/libcublasLt.so.12 cublasLtOld
		shared new/libcublas.so cublasCreate cublasLtNew new/libcublasLt.so.12; object a.o main cublasCreate`)
	bench.Check(&OlderDependency,
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,old`, Want: `-Wl,-rpath-link,new$`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath-link,old`, Want: `-Wl,-rpath-link,new,-rpath-link,old$`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,new -lnone`},
	)
}
