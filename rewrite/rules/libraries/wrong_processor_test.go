package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestWrongProcessor(t *testing.T) {
	bench := ruletest.New(t, `object a.o main; shared arm/libcudart.so cudaMalloc
		printf '\267' | dd of=arm/libcudart.so bs=1 seek=18 conv=notrunc`)
	bench.Check(&WrongProcessor,
		ruletest.Case{Line: `gcc a.o -Larm -lcudart`, Want: `^advice: arm/libcudart.so is for aarch64, and this link is for x86_64`},
	)
}
