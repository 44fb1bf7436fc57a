package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestOldLinker(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object a.o main cudaMalloc
		printf '#!/bin/sh\necho GNU ld 2.30\n' | install -D /dev/stdin old/ld`)
	bench.Check(&OldLinker,
		ruletest.Case{Line: `gcc -Bold a.o -Lcuda/lib64 -lcudart`, Messages: "unknown type [0x13] section .relr.dyn\ncollect2", Want: `old/ld is too old, at 2.30.*the system's ld`},
		ruletest.Case{Line: `gcc a.o -Lcuda/lib64 -lcudart`, Messages: "decompress status for section\ncollect2"},
	)
}
