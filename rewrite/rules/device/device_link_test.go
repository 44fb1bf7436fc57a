package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestDeviceLink(t *testing.T) {
	bench := ruletest.WithToolkit(t, "", `use caller.cu callee.cu launch.cuh main.c; nvcc -arch=sm_80 -Xcompiler -fPIC -dc caller.cu callee.cu; gcc -c main.c; object entry.o PyInit_ext
		cp callee.o callee.obj; toolkit old 12.0; install -D /bin/false old/bin/nvcc
		shared libunlinked.so f __cudaRegisterLinkedBinary_1; object user.o main f
		nvcc -gencode arch=compute_90,code=sm_90 -Xcompiler -fPIC -dc callee.cu -o hopper.o; nvcc -gencode arch=compute_70,code=sm_70 -Xcompiler -fPIC -dc caller.cu -o volta.o
		object blank.o 'main __fatbinwrap_1' __cudaRegisterLinkedBinary_1; object lost.o __cudaRegisterLinkedBinary_2; cp callee.o 'a$b.o'`)
	bench.Check(&DeviceLink,
		ruletest.Case{Line: `g++ main.o caller.o callee.o`, Want: `-dlink .*code=sm_80 caller.o callee.o.*=> main.o \S+/device-link.o caller.o callee.o$`},
		ruletest.Case{Line: `g++ -shared entry.o caller.o callee.o -o ext.so`, Want: `^repair:`},
		ruletest.Case{Line: `g++ -shared caller.o callee.o`},
		ruletest.Case{Line: `g++ main.o caller.o callee.obj`, Want: `-dlink .* caller.o \S+/input.o`},
		ruletest.Case{Line: `nvcc -nodlink main.o caller.o callee.o`, Want: `-dlink .*-ccbin`},
		ruletest.Case{Line: `nvcc main.o caller.o callee.o`, Messages: "collect2"},
		ruletest.Case{Line: `g++ user.o libunlinked.so -lcudart`, Messages: "collect2", Want: `^advice: .*nvlink cannot read a shared library`},
		ruletest.Case{Line: `PATH=/usr/bin:/bin g++ main.o caller.o callee.o -Lold/lib64`, Messages: "collect2", Want: `^advice: .*there is no nvcc of the CUDA release`},
		ruletest.Case{Line: `g++ main.o caller.o 'a$b.o'`, Want: `-dlink .* caller.o \S+/input.o`},
		// A new device link must serve some GPU, and must cover all that an old one did.
		ruletest.Case{Line: `g++ main.o volta.o hopper.o`, Want: `^advice: .*no one GPU can run all of them`},
		ruletest.Case{Line: `g++ main.o caller.o callee.o lost.o`, Want: `^advice:`},
		ruletest.Case{Line: `g++ blank.o -lcudart`, Messages: "collect2", Want: `^advice:`},
	)
}
