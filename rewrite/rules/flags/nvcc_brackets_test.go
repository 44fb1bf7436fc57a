package flags

import (
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestNvccBrackets(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `archive libx.a f; object a.o g; object user.o main f`)
	bench.Check(&NvccBrackets,
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive libx.a -Xlinker --no-whole-archive`, Want: `=> -shared a.o -Xlinker --whole-archive,libx.a,--no-whole-archive$`},
		ruletest.Case{Line: `nvcc -shared user.o -Xlinker --whole-archive libx.a -Xlinker --no-whole-archive`},
		ruletest.Case{Line: `nvcc a.o -Xlinker -Bstatic -lx -Xlinker -Bdynamic`, Messages: "other", Facts: evidence.TranslatedFlags, Want: `-Xlinker -Bstatic,-lx,-Bdynamic$`},
	)
}
