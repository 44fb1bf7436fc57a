package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestLargeDeviceCode(t *testing.T) {
	bench := ruletest.New(t, `object a.o main; printf '.section .nv_fatbin,"a",@nobits\n.skip 3<<29' | gcc -c -xassembler - -o large.o`)
	bench.Check(&LargeDeviceCode,
		ruletest.Case{Line: `gcc a.o large.o`, Messages: "collect2 R_X86_64_PC32", Want: `(?s)1.5 GiB .*-Wl,-T,\S+/device-code-last.ld$`},
		ruletest.Case{Line: `gcc -fuse-ld=gold a.o large.o`, Messages: "collect2 R_X86_64_PC32", Want: `^advice:`},
		ruletest.Case{Line: `gcc a.o -lcudart`, Messages: "collect2 R_X86_64_PC32"},
		ruletest.Case{Line: `gcc -fuse-ld=mold a.o large.o`, Messages: "collect2 R_X86_64_PC32", Want: `^advice:`},
		ruletest.Case{Line: `gcc a.o large.o`, Messages: "collect2 R_X86_64_PC32; recompile with -fPIC"},
		ruletest.Case{Line: `gcc a.o large.o`, Messages: "collect2"},
	)
}
