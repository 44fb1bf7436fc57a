package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestOlderDependency(t *testing.T) {
	bench := ruletest.New(t, `shared new/libcublasLt.so.12 'cublasLtOld cublasLtNew'; shared old/libcublasLt.so.12 cublasLtOld
		shared new/libcublas.so cublasCreate cublasLtNew new/libcublasLt.so.12; object a.o main cublasCreate
		shared same/libcublasLt.so.12 cublasLtOld; cp new/libcublas.so same
		shared gone/libgone.so g; shared libuser.so cublasCreate g gone/libgone.so; rm -r gone`)
	bench.Check(&OlderDependency,
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,old`, Want: `-Wl,-rpath-link,new$`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath-link,old`, Want: `-Wl,-rpath-link,new,-rpath-link,old$`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,new -lnone`},
		ruletest.Case{Line: `gcc a.o same/libcublas.so -Wl,-rpath,old`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so old/libcublasLt.so.12`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,old`, Messages: "collect2: libcublas.so: other"},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,old`, Messages: "collect2: cublasLtNew"},
		ruletest.Case{Line: `gcc a.o libuser.so -Lnew -lcublas`},
		ruletest.Case{Line: `gcc a.o new/libcublas.so -Wl,-rpath,new`, Messages: "collect2: libcublas.so: cublasLtNew"},
	)
}
