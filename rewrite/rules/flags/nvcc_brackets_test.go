package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestNvccBrackets(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `archive libx.a f; object a.o g; object user.o main f
		archive libneedy.a h absent; archive libmet.a h 'g puts'; shared libdyn.so d; object main.o main
		object one.o one; object two.o two; ar rcs libpair.a one.o two.o; object half.o half one`)
	bench.Check(&NvccBrackets,
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive libx.a -Xlinker --no-whole-archive`, Want: `=> -shared a.o -Xlinker --whole-archive,libx.a,--no-whole-archive$`},
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive,--push-state,--pop-state libx.a -Xlinker --no-whole-archive`, Want: `^repair:`},
		ruletest.Case{Line: `nvcc -shared user.o -Xlinker --whole-archive libx.a -Xlinker --no-whole-archive`},
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive libmet.a -Xlinker --no-whole-archive`, Want: `^repair:`},
		// A link that works is not changed if it makes a program, has a part of the archive, or would no longer load.
		ruletest.Case{Line: `nvcc main.o -cudart none -Xlinker --whole-archive libx.a -Xlinker --no-whole-archive`, Want: `^note: .*only 0 of 1 [^>]*$`},
		ruletest.Case{Line: `nvcc -shared half.o -Xlinker --whole-archive libpair.a -Xlinker --no-whole-archive`, Want: `^note: .*only 1 of 2 [^>]*$`},
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive libneedy.a -Xlinker --no-whole-archive`, Want: `^note: .*only 0 of 1 [^>]*$`},
		ruletest.Case{Line: `nvcc -shared a.o -Xlinker --whole-archive,libx.a,--no-whole-archive libpair.a`},
		ruletest.Case{Line: `nvcc a.o -Xlinker -Bstatic -lx -Xlinker -Bdynamic`, Messages: "other"},
	)
}
