package repair

import (
	"testing"

	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestAddLibraryTakesThatFileAndNothingElse(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; toolkit mixed 12.9; shared mixed/lib64/libm.so decoy; object a.o main`)
	for _, test := range []struct{ line, library, want string }{
		{"gcc a.o", "cuda/lib64/libcudart.so", "a.o -Lcuda/lib64 -lcudart$"},
		{"gcc a.o -lm", "mixed/lib64/libcudart.so", "-lm mixed/lib64/libcudart.so$"},
		{"gcc a.o -Lmixed/lib64", "cuda/lib64/libcudart.so", "-Lmixed/lib64 cuda/lib64/libcudart.so$"},
		{"gcc a.o -Lcuda/lib64 -Wl,-Bstatic", "cuda/lib64/libcudart.so", " -Wl,-Bdynamic,-lcudart,-Bstatic$"},
		{"gcc a.o -Lcuda/lib64 -Wl,--whole-archive", "cuda/lib64/libcudart_static.a", " -Wl,--no-whole-archive,-lcudart_static,--whole-archive$"},
	} {
		e := bench.Evidence(ruletest.Case{Line: test.line, BeforeRun: true})
		added := rule.Repair("", "", AddLibrary(e, test.library, ByObject))
		bench.Want(test.line, ruletest.Describe(e.Line, rule.One(added)), test.want)
	}
}
