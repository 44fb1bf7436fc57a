package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestLibraryOrder(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main cudaMalloc; object driver.o f cuInit
		object own.o main f; archive libgpu.a f cudaMalloc; archive libplain.a f; archive libmock.a cudaMalloc; shared liblazy.so f cudaMalloc
		object kernel.o f __cudaRegisterFatBinary; object module.o PyInit_ext cudaMalloc`)
	bench.Check(&LibraryOrder,
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudart user.o`, Want: `=> -Lcuda/lib64 -lcudart user.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart user.o`, Want: `^repair: .*user.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64/stubs -lcuda driver.o`, Want: `^note:`},
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudart_static own.o liblazy.so`},
		ruletest.Case{Line: `gcc -shared -Wl,-z,now libmock.a user.o`, Want: `^note: .*borrows it`},
		// Of the user's libraries, only those with CUDA in them, or in its place, are repeated.
		ruletest.Case{Line: `gcc libgpu.a own.o -Lcuda/lib64 -lcudart`, Want: `^repair: .*-lcudart .*gpu\S*$`},
		ruletest.Case{Line: `gcc libmock.a user.o -Lcuda/lib64`, Want: `^repair: .*user.o .*mock`},
		ruletest.Case{Line: `gcc libplain.a own.o -Lcuda/lib64 -lcudart`},
		ruletest.Case{Line: `gcc own.o liblazy.so -Lcuda/lib64 -lcudart_static`},
		// A shared library is repaired if it cannot load as it is, or if it has had another repair.
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart kernel.o`, Want: `^repair: .*kernel.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart user.o`, Repaired: true, Want: `^repair: .*user.o -lcudart$`},
		ruletest.Case{Line: `gcc -shared -Wl,-z,now -Lcuda/lib64/stubs -lcuda driver.o`, Want: `^repair: .*driver.o -lcuda$`},
		// An archive goes into a shared library only if no program can supply it.
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart_static kernel.o`, Want: `^note: .*borrows it`},
		ruletest.Case{Line: `gcc -shared -Lcuda/lib64 -lcudart_static module.o -o ext.so`, Want: `^repair: .*-lcudart_static$`},
		ruletest.Case{Line: `gcc -shared -z defs -Lcuda/lib64 -lcudart_static user.o`, Want: `^repair: .*user.o -lcudart_static$`},
		ruletest.Case{Line: `gcc -Lcuda/lib64 -lcudart_static user.o`, Want: `^repair: .*user.o -lcudart_static$`},
	)
}
