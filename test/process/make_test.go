package process

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// make runs some lines itself and gives others to the shell, whose echo reads -e and backslashes
// differently. Behind the hook, each line must be run in the same way.
func TestRecipeLinesRunAsMakeRunsThem(t *testing.T) {
	for _, release := range []string{"make4.2", "make4.4"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			box.PrependPath(harness.Toolchain(t, release) + "/bin")
			random := rand.New(rand.NewPCG(1, 2))
			pieces := []string{
				"a", "b=c", " ", "  ", "\t", "''", "'x  y'", `'\n'`, "'$$;*'", `\ `, `\\`, `\'`, `\;`, "\\\n", "\\\n\t ", "'p\\\n\tq'", "é", "%", ",", ":",
				`"z"`, "*.o", "~", "!", "^", "{}", "[m]ain.o", "$$0", " # c", "; :", "\r",
			}
			var text strings.Builder
			text.WriteString("lines: main.o\n\t$(CUDA)/bin/nvcc -fPIC -c runtime.c -o new.obj 2>repair || :\n")
			for i := range 300 {
				fmt.Fprintf(&text, "\t-echo -e %d ", i)
				for range 1 + random.IntN(4) {
					text.WriteString(pieces[random.IntN(len(pieces))])
				}
				text.WriteString(" end\n")
			}
			box.Write(t, "Makefile", text.String())
			const script = "make"
			plain, hooked := box.MustRun(t, harness.Plain, script), box.MustRun(t, harness.Activated, script)
			if !strings.Contains(box.Read(t, "repair"), "linkshim: repaired") {
				t.Fatalf("the hook is not at work: %s", box.Read(t, "repair"))
			}
			want, got := strings.Split(plain.Output, "\n"), strings.Split(hooked.Output, "\n")
			for i := range want {
				if i >= len(got) || got[i] != want[i] {
					t.Fatalf("after %q: got %q, want %q", want[max(0, i-2):i], got[i:min(i+1, len(got))], want[i])
				}
			}
		})
	}
}
