package libraries

import (
	"testing"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/test/ruletest"
)

func TestStaticCUDA(t *testing.T) {
	bench := ruletest.New(t, `toolkit cuda 12.9; object user.o main 'cudaMalloc helper'; object plain.o main; archive libx.a helper; shared libx.so helper
		archive libonly.a other; touch main.c; object runtime.o main cudaMalloc
		echo '__attribute__((weak)) void cudaMalloc(); int main() { if (cudaMalloc) cudaMalloc(); }' | gcc -c -xc - -o weak.o
		echo 'const char* a = "libcuda.so.1"; const char* b = "cudaErrorInsufficientDriver";' | gcc -c -xc - -o strings.o`)
	bench.Check(&StaticCUDA,
		ruletest.Case{Line: `gcc -static user.o -L. -lx -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc user.o -L. -l:libx.a -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -static plain.o -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `uses none of it.*=> -static plain.o -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc -static plain.o -Lcuda/lib64 -lcudart_static`},
		ruletest.Case{Line: `gcc -static plain.o cuda/lib64/libcudart.so`, BeforeRun: true, Want: `=> -static plain.o$`},
		ruletest.Case{Line: `gcc -static plain.o -L. -lx -lonly -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static plain.o -L. -lx -lonly -Lcuda/lib64$`},
		ruletest.Case{Line: `gcc -static runtime.o strings.o -Lcuda/lib64 -lcudart_static`, Want: `holds the CUDA runtime.*=> -static-libgcc runtime.o`},
		ruletest.Case{Line: `gcc -static plain.o strings.o -Lcuda/lib64 -lcudart_static`},
		ruletest.Case{Line: `gcc -static runtime.o -Lcuda/lib64 -lcudart_static`},
		ruletest.Case{Line: `gcc -static runtime.o -lcudart`, Messages: "collect2", Want: `=> -static-libgcc runtime.o -lcudart$`},
		ruletest.Case{Line: `gcc -static plain.o -lcudart_static`, Messages: "collect2"},
		ruletest.Case{Line: `ld -static plain.o -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static plain.o -Lcuda/lib64$`},
		ruletest.Case{Line: `ld -dynamic-linker ld.so plain.o -Lcuda/lib64 -Bstatic -lcudart`, BeforeRun: true},
		// The library stays if anything may use it.
		ruletest.Case{Line: `gcc -static weak.o -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc weak.o -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -static main.c -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc main.c -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -static runtime.o cuda/lib64/libcudart.so`, BeforeRun: true, Want: `=> -static-libgcc runtime.o cuda/lib64/libcudart.so$`},
		// All that can be static stays so.
		ruletest.Case{Line: `g++ -static runtime.o libx.a -L. -lonly -lm -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc -static-libstdc\+\+ runtime.o libx.a -L. -lonly -lm -Lcuda/lib64 -lcudart$`},
		ruletest.Case{Line: `gcc -static-pie -fopenmp runtime.o -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc -pie -fopenmp runtime.o -Lcuda/lib64 -lcudart -l:libgomp.a$`},
		ruletest.Case{Line: `gcc -static runtime.o -l:libm.a -Lcuda/lib64 -lcudart`, BeforeRun: true, Want: `=> -static-libgcc runtime.o -lm -L`},
		ruletest.Case{Line: `gcc -static runtime.o -Lcuda/lib64 -lcudart_static`, Messages: "collect2", Want: `uses the CUDA runtime or driver.*=> -static-libgcc runtime.o`},
		// Nothing shows that -static is at fault in these.
		ruletest.Case{Line: `gcc runtime.o -Lcuda/lib64 -lcudart`, BeforeRun: true},
		ruletest.Case{Line: `gcc -static runtime.o -lcudart`, BeforeRun: true},
		ruletest.Case{Line: `gcc -static runtime.o -Lcuda/lib64 -lcudart_static`, BeforeRun: true},
		ruletest.Case{Line: `gcc -static runtime.o -Lcuda/lib64 -lcudart_static`, Messages: "main.c:1: error"},
		ruletest.Case{Line: `gcc -static plain.o -Lcuda/lib64 -lcudart_static`, Messages: "collect2"},
		ruletest.Case{Line: `gcc -static plain.o libx.so -Lcuda/lib64 -lcudart_static`, BeforeRun: true},
		ruletest.Case{Line: `gcc -static -shared runtime.o -Lcuda/lib64 -lcudart_static`, Messages: "collect2"},
		ruletest.Case{Line: `gcc runtime.o -Wl,-static -L. -lx -Wl,-Bdynamic -Lcuda/lib64 -lcudart`, Messages: "collect2"},
	)
}

func TestDynamicLinkAtTheLinkerNeedsOtherStartFilesAndALoader(t *testing.T) {
	bench := ruletest.New(t, `mkdir both alone; object a.o main; cp a.o both/crtbeginT.o; cp a.o both/crtbegin.o; cp a.o alone/crtbeginT.o
		ln -s "$(gcc -print-file-name=libc.so.6)" both; shared alone/libc.so.6 f`)
	for line, want := range map[string]string{
		"ld -static both/crtbeginT.o a.o -Lboth":  `=> both/crtbegin.o a.o -dynamic-linker /\S+ --eh-frame-hdr -Lboth$`,
		"ld -static -shared a.o -Lboth":           `=> -shared a.o -Lboth$`,
		"ld -static alone/crtbeginT.o a.o -Lboth": `^advice:`,
		"ld -static both/crtbeginT.o a.o -Lalone": `^advice:`,
	} {
		e := bench.Evidence(ruletest.Case{Line: line, BeforeRun: true})
		bench.Want(line, ruletest.Describe(e.Cmd, rule.One(dynamicLink(e, e.Cmd.Options(command.LD, "-static"), ""))), want)
	}
}
