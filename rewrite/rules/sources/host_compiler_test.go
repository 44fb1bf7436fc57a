package sources

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestHostCompiler(t *testing.T) {
	bench := ruletest.New(t, `install -D /bin/true bin/g++-9`)
	bench.Check(&HostCompiler,
		ruletest.Case{Line: `PATH=bin nvcc -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 10", Want: `=> -c k.cu -ccbin g\+\+-9$`},
		ruletest.Case{Line: `PATH=bin nvcc -ccbin g++ -c k.cu`, Messages: "unsupported GNU version! gcc versions later than 10", Want: `^advice: .*pass -ccbin g\+\+-9$`},
	)
}
