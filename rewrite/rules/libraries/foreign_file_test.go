package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestForeignFile(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main cudaMalloc
		printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n' >libbig.a
		printf '\317\372\355\376\7\0\0\1' >mac.o; printf 'd\206\3\0\0\0\0\0' >windows.o; ar rcS libwindows.a windows.o`)
	bench.Check(&ForeignFile,
		ruletest.Case{Line: `gcc a.o -L. -lbig -Lcuda/lib64 -lcudart`, Want: `git lfs pull`},
		ruletest.Case{Line: `gcc a.o mac.o -Lcuda/lib64 -lcudart`, Want: `mac.o was built for macOS`},
		ruletest.Case{Line: `gcc a.o libwindows.a -Lcuda/lib64 -lcudart`, Want: `libwindows.a was built for Windows`},
		ruletest.Case{Line: `gcc a.o -lnone -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc a.o -Wl,-b,binary,mac.o,-b,default -Lcuda/lib64 -lcudart -lnone`},
	)
}
