package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestLinkedNvcc(t *testing.T) {
	bench := ruletest.New(t, `install -D /bin/false cuda/bin/nvcc; touch cuda/bin/nvcc.profile; ln -s cuda/bin/nvcc nvcc
		install -D /bin/false plain/nvcc`)
	bench.Check(&LinkedNvcc,
		ruletest.Case{Line: `./nvcc -c k.cu`, Want: `^repair: ./nvcc is a symbolic link`},
		ruletest.Case{Line: `cuda/bin/nvcc -c k.cu`},
		ruletest.Case{Line: `plain/nvcc -c k.cu`},
	)
}
