// Package fixes applies the permanent fixes that linkshim prints to failing projects, which must then build with no shim.
// docs/tests.md gives the format of its *.case files.
package fixes

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/rewrite"
	"github.com/linkshim/linkshim/test/harness"
)

// fixCase is the file that applies one rule's fixes.
type fixCase struct {
	path, cuda                string
	tools, toolchains, absent []string
	functions                 []string
}

func TestMain(m *testing.M) { harness.Main(m) }

func TestEveryCaseHasARule(t *testing.T) {
	for _, file := range harness.Must(filepath.Glob("*.case"))(t) {
		if _, found := rewrite.Lookup(strings.TrimSuffix(file, ".case")); !found {
			t.Errorf("%s is not named after a rule, so it never runs", file)
		}
	}
}

func TestFixes(t *testing.T) {
	shared := t.TempDir()
	for _, r := range rewrite.Rules() {
		c := readCase(t, r)
		for _, function := range c.functions {
			system, _, _ := strings.Cut(function, "_")
			if !slices.Contains([]string{"cmake", "findcuda", "make"}, system) {
				continue
			}
			t.Run(r.Name+"/"+function, func(t *testing.T) {
				t.Parallel()
				box := c.sandbox(t, system)
				box.Env["SHARED"], box.Env["ADVICE"] = shared, r.Fix
				box.MustRun(t, harness.Installed, `. "$CASES/../fixes/lib.sh"; . "$1"; judge "$2"`, c.path, function)
			})
		}
	}
}

// readCase returns a case with no functions if the rule has no file.
func readCase(t *testing.T, r rewrite.Rule) fixCase {
	t.Helper()
	path := filepath.Join(harness.Root(t), "test", "fixes", r.Name+".case")
	if _, err := os.Stat(path); err != nil {
		return fixCase{}
	}
	const script = `. "$1"; printf '%s\0' "$cuda" "$tools" "$toolchains" "$absent" "$(compgen -A function)"`
	cmd := exec.Command("bash", "-ec", script, "case", path)
	cmd.Env = []string{}
	values := strings.Split(string(harness.Must(cmd.Output())(t)), "\x00")
	return fixCase{
		path:       path,
		cuda:       values[0],
		tools:      strings.Fields(values[1]),
		toolchains: strings.Fields(values[2]),
		absent:     strings.Fields(values[3]),
		functions:  strings.Fields(values[4]),
	}
}

// sandbox installs what the case needs, or skips it.
func (c fixCase) sandbox(t *testing.T, system string) *harness.Sandbox {
	t.Helper()
	harness.Need(t, "gcc", "g++", "readelf", "make", "flock")
	harness.Need(t, c.tools...)
	harness.NeedAbsent(t, c.absent...)
	for _, name := range c.toolchains {
		harness.Toolchain(t, name)
	}
	box := harness.New(t)
	if system != "make" {
		harness.Need(t, "ninja")
		box.PrependPath(filepath.Join(harness.Toolchain(t, "cmake4"), "bin"))
	}
	box.UseToolkit(t, harness.Toolkit(t, c.cuda))
	return box
}
