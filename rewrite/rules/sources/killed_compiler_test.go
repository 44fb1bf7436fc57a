package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestKilledCompiler(t *testing.T) {
	ruletest.New(t, `touch k.cu`).Check(&KilledCompiler,
		ruletest.Case{Line: `nvcc -c k.cu`, Messages: "Killed\n", Want: `^advice: the system killed the compiler`},
		ruletest.Case{Line: `nvcc -t 8 -c k.cu`, Messages: "nvcc error   : 'cicc' died due to signal 9", Want: `--threads 1$`},
		ruletest.Case{Line: `nvcc -c k.cu`, Messages: "k.cu(1): error: identifier \"Killed\" is undefined\n  Killed\n"},
		ruletest.Case{Line: `nvcc -c k.cu`, Messages: "nvcc error   : 'cicc' died due to signal 11 (Invalid memory reference)"},
	)
}
