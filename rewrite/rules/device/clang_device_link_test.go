package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestClangDeviceLink(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object plain.o main cudaMalloc; echo code >code
		objcopy --add-section .llvm.offloading=code --add-section llvm_offload_entries=code plain.o rdc.o
		object hip.o main hipMalloc; objcopy --add-section .llvm.offloading=code --add-section llvm_offload_entries=code hip.o
		echo 'clang version 99.0.0' | tr '\n' '\0' >comment; objcopy --update-section .comment=comment rdc.o made.o; ar rcs libmade.a made.o; touch main.c
		printf '#!/bin/sh\necho clang version 99.0.0\n' | install -D /dev/stdin same/clang++
		printf '#!/bin/sh\necho clang version 99.0.1\n' | install -D /dev/stdin other/clang++
		cp -r cuda full; install -D /bin/false full/bin/nvcc`)
	bench.Check(&ClangDeviceLink,
		ruletest.Case{Line: `gcc rdc.o -Lcuda/lib64`, Want: `^advice: rdc.o holds clang's relocatable device code`},
		ruletest.Case{Line: `gcc rdc.o -Lcuda/lib64 -lcudart`, Want: `^advice: rdc.o holds`},
		ruletest.Case{Line: `gcc plain.o -Lcuda/lib64`},
		ruletest.Case{Line: `PATH=$PWD/same:$PATH gcc made.o -Lfull/lib64`, Want: `--offload-link -r --cuda-path=full made.o.* => \S+/device-link.o -Lfull/lib64$`},
		// The repair needs the very clang, a toolkit that can be run, and nothing but loose objects.
		ruletest.Case{Line: `PATH=$PWD/other:$PATH gcc made.o -Lfull/lib64`, Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/same:$PATH gcc made.o -Lcuda/lib64`, Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/same:$PATH gcc libmade.a -Lfull/lib64`, Want: `^advice:`},
		ruletest.Case{Line: `PATH=$PWD/same:$PATH gcc made.o main.c -Lfull/lib64`, Want: `^advice:`},
		// These have their device link, or have failed for another reason.
		ruletest.Case{Line: `gcc rdc.o -lcudart --offload-link`, Messages: "collect2"},
		ruletest.Case{Line: `gcc rdc.o -lcudart -fgpu-rdc`, Messages: "collect2"},
		ruletest.Case{Line: `gcc rdc.o -lcudart --offload-arch=sm_80`, Messages: "collect2"},
		ruletest.Case{Line: `gcc rdc.o -lcudart -fopenmp-targets=nvptx64`, Messages: "collect2"},
		ruletest.Case{Line: `gcc rdc.o -lcudart`, Messages: "main.c:1: error"},
		ruletest.Case{Line: `gcc hip.o -lcudart`, Messages: "collect2"},
	)
}
