package matrix

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// translated is the linkers whose messages follow the locale.
var translated = []combination{{driver: "gcc", linker: "bfd"}, {driver: "gcc", linker: "gold"}}

// makeFrench compiles a French locale, and returns a function that sets a sandbox to it.
func makeFrench(t *testing.T) func(*harness.Sandbox) {
	t.Helper()
	harness.Need(t, "localedef")
	for _, file := range []string{"/usr/share/i18n/locales/fr_FR", "/usr/share/locale/fr/LC_MESSAGES/ld.mo"} {
		if _, err := os.Stat(file); err != nil {
			harness.Skip(t, "needs %s", file)
		}
	}
	locales := harness.New(t)
	locales.MustRun(t, harness.Plain, `localedef -i fr_FR -f UTF-8 ./fr_FR.UTF-8`)
	return func(box *harness.Sandbox) {
		box.Env["LOCPATH"], box.Env["LC_ALL"] = locales.Dir, "fr_FR.UTF-8"
	}
}

func TestRepairsInFrench(t *testing.T) {
	speakFrench := makeFrench(t)
	// One fault for each kind of linker message.
	for _, name := range []string{
		"no-toolkit-folder", "runtime-not-named", "library-needs-runtime", "runtime-only-reached-through-library",
		"device-runtime-absent", "static-runtime-hidden-from-library", "object-not-pic", "static-with-shared-runtime",
	} {
		f := faults[slices.IndexFunc(faults, func(f fault) bool { return f.name == name })]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := f.prepared(t)
			speakFrench(box)
			for _, c := range translated {
				t.Run(c.String(), func(t *testing.T) { f.judge(t, box, c) })
			}
		})
	}
}

func TestFailuresStayInFrench(t *testing.T) {
	speakFrench := makeFrench(t)
	for _, test := range []struct {
		fault
		french string
	}{
		{fault{name: "own-mistake", prepare: runtimeUser, words: `runtime.o` + lib + `-lcudart`}, "référence"},
		// The runtime can be added, and the link then still lacks main.
		{fault{name: "repair-is-not-enough", prepare: runtimeUser, words: `runtime.o` + lib}, "référence"},
		{fault{
			name: "explained", cxx: true, prepare: kernelUser + `rm kernel.cu`, words: `-shared kernel.o` + lib + `-lcudart`,
		}, "recompile[rz]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			box := test.prepared(t)
			speakFrench(box)
			for _, c := range translated {
				t.Run(c.String(), func(t *testing.T) {
					harness.Need(t, "ld."+c.linker)
					plain := test.link(t, box, harness.Plain, c)
					if plain.OK() || !regexp.MustCompile(test.french).MatchString(plain.Output) {
						t.Fatalf("with no shim, the link does not fail in French: %s", plain)
					}
					shimmed := test.link(t, box, harness.Activated, c)
					if tool, _ := shimmed.Split(); shimmed.State.ExitCode() != plain.State.ExitCode() || tool != plain.Output {
						t.Errorf("the failure changed: %s\nwith no shim: %s", shimmed, plain)
					}
				})
			}
		})
	}
}
