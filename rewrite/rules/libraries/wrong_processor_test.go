package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestWrongProcessor(t *testing.T) {
	bench := ruletest.New(t, `object a.o main; shared arm/libcudart.so cudaMalloc
		printf '\267' | dd of=arm/libcudart.so bs=1 seek=18 conv=notrunc
		shared own/libcudart.so cudaMalloc`)
	bench.Check(&WrongProcessor,
		ruletest.Case{Line: `gcc a.o -Larm -lcudart`, Want: `^advice: arm/libcudart.so is for aarch64, and this link is for x86_64`},
		ruletest.Case{Line: `gcc a.o arm/libcudart.so`, Want: `^advice: arm/libcudart.so is for aarch64`},
		ruletest.Case{Line: `gcc -fuse-ld=lld a.o -Larm -Lown -lcudart`, Messages: "collect2: arm/libcudart.so is incompatible", Want: `=> .* -Lown own/libcudart.so$`},
		ruletest.Case{Line: `gcc -fuse-ld=lld a.o -Larm -Lown -lcudart`, Messages: "collect2: other"},
		ruletest.Case{Line: `gcc a.o -Larm -Lown -lcudart`, Messages: "collect2: skipping incompatible arm/libcudart.so"},
		ruletest.Case{Line: `gcc a.o absent.o own/libcudart.so`},
	)
}
