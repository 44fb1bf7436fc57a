package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestRetiredLibrary(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object plain.o main; object user.o main nvtxMarkA`)
	bench.Check(&RetiredLibrary,
		ruletest.Case{Line: `gcc plain.o -lnvToolsExt -lCUDA_cublas_device_LIBRARY-NOTFOUND -Lcuda/lib64`, Want: `=> plain.o -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc user.o -lnvToolsExt -Lcuda/lib64`, Want: `^advice: user.o calls nvtxMarkA`},
		ruletest.Case{Line: `gcc -shared user.o`, Facts: evidence.DroppedLibrary, Want: `^advice: .* calls nvtxMarkA`},
		ruletest.Case{Line: `gcc -shared user.o`},
	)
}
