package flags

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestSplitFlag(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `touch k.cu host.c`)
	bench.Check(&SplitFlag,
		ruletest.Case{Line: `nvcc -fPIC -funsigned-char -mms-bitfields -march=native -fno-omit-frame-pointer -c k.cu`, Want: `^advice: .* -funsigned-char, .*\nadvice: .* -mms-bitfields, .*$`},
		ruletest.Case{Line: `nvcc -funsigned-char -c host.c`},
		ruletest.Case{Line: `nvcc -funsigned-char -c k.cu`, Messages: "other"},
		ruletest.Case{Line: `nvcc -fPIC -Wall -m64 -Xcompiler -funsigned-char -c k.cu`},
	)
}
