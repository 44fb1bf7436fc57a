package commands

import (
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// lostRuntime links, and gives a library that cannot be loaded.
const lostRuntime = `gcc -shared -Wl,--as-needed -L"$CUDA/lib64" -lcudart runtime.o -o lib.so`

func TestSettings(t *testing.T) {
	for _, test := range []struct {
		setting, script string
		status          int
		output          string
	}{
		{"MODE=warn", harness.BrokenLink, 1, `(?s)undefined reference.*linkshim: would repair.*\+ -lcudart_static`},
		{"MODE=warn", lostRuntime + `; dynamic_lacks lib.so cudart`, 0, `would repair`},
		{"MODE=strict", harness.BrokenLink, 1, `needs a repair`},
		{"MODE=strict", `if ` + lostRuntime + `; then exit 9; fi; [[ ! -e lib.so ]]`, 0, `needs a repair`},
		{"MODE=strict", harness.HealthyLink, 0, `^$`},
		{"MODE=off", harness.BrokenLink, 1, `exit status\n$`},
		{"MODE=fixx", harness.BrokenLink, 1, `(?s)^linkshim: LINKSHIM_MODE[^\n]*\n/.*exit status\n$`},
		{"SKIP=missing-library", harness.BrokenLink, 1, `exit status\n$`},
		{"SKIP=nonsense", harness.BrokenLink, 0, `no rule "nonsense"`},
		{"QUIET=1", harness.BrokenLink + `; has "$XDG_STATE_HOME/linkshim/journal.jsonl" missing-library`, 0, `^$`},
		{"JOURNAL=off", harness.BrokenLink + `; [[ $(ls "$XDG_STATE_HOME/linkshim") == builds ]]`, 0, `repaired`},
		{"JOURNAL=/dev/full", harness.BrokenLink + `; ./app`, 0, `cannot write the journal`},
		{"CUDA=/absent", harness.BrokenLink, 1, `not the root of a CUDA toolkit`},
		{`LINK_FLAGS=-O1 '-Wl,-rpath,/a b/$ORIGIN'`, harness.HealthyLink + `; dynamic_has app '/a b/.ORIGIN'
			nvcc main.o runtime.o -o app; dynamic_has app '/a b/.ORIGIN'
			/usr/bin/` + harness.BrokenLink + `; dynamic_has app '\[/a b/.ORIGIN\]'
			gcc -shared main.o -o plain.so; dynamic_lacks plain.so PATH`, 0, `site-flags`},
	} {
		t.Run(test.setting, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			name, value, _ := strings.Cut(test.setting, "=")
			box.Env["LINKSHIM_"+name] = value
			// linkshim run would refuse a bad setting, and add its summary.
			box.Run(t, harness.Installed, `eval "$(linkshim env)"; `+test.script).Want(t, test.status, test.output)
		})
	}
}

func TestForcedToolkitBeatsTheLinksOwn(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.Env["LINKSHIM_CUDA"] = harness.Toolkit(t, "12.1")
	box.Run(t, harness.Activated, harness.BrokenLink).Want(t, 0, `\+ \S*12\.1\S*libcudart_static\.a`)
}

func TestOrdinaryMistakesGetNoMessage(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.Write(t, "typo.c", "int cudaFrobnicate(void); int main(void) { return cudaFrobnicate(); }\n")
	box.Write(t, "bad.cu", "int main() { return cudaMalloc; }\n")
	for _, link := range []string{
		`gcc main.o -L"$CUDA/lib64" -lcudart`, `gcc typo.c runtime.o -L"$CUDA/lib64" -lcudart`, harness.HealthyLink + ` -lmissing`,
		harness.HealthyLink + ` main.o`, `nvcc bad.cu`, `nvcc -use_fast_mat -c runtime.c`, `nvcc main.o`,
		`echo 'double cos(double); int main(int n) { return cos(n); }' | gcc -xc -`,
	} {
		if result := box.Run(t, harness.Activated, link); result.OK() || result.Messages() > 0 {
			t.Errorf("%s: want a silent failure: %s", link, result)
		}
	}
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	t.Parallel()
	harness.Need(t, "script")
	box := harness.NewWithRuntimeUser(t)
	for setting, want := range map[string]bool{"TERM=xterm": true, "TERM=xterm NO_COLOR=1": false, "TERM=dumb": false} {
		result := box.MustRun(t, harness.Activated, setting+` script -qec "$1" /dev/null`, harness.BrokenLink)
		if strings.Contains(result.Output, "\x1b[32m  + -lcudart_static") != want || result.Messages() != 1 {
			t.Errorf("with %s, colour should be %t: %q", setting, want, result.Output)
		}
	}
}
