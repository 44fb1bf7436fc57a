package process

import (
	"strconv"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestActivatingTwiceIsActivatingOnce(t *testing.T) {
	for name, script := range map[string]string{
		"env": `eval "$(linkshim env)"; env -0 >once; eval "$(linkshim env)"; env -0 >twice; :`,
		"run": `linkshim run -- sh -c 'env -0 >once; linkshim run -- env -0 >twice; :'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			box.MustRun(t, harness.Installed, script).WantSilent(t)
			wantSameEnv(t, parseEnv(box.Read(t, "twice")), parseEnv(box.Read(t, "once")))
		})
	}
}

// The compiler behind the shims notes its runs: a repair takes one that fails and one that works.
func TestOneCommandPassesOneShim(t *testing.T) {
	const counter = `case "$*" in *"-o app"*) echo >>runs ;; esac; exec /usr/bin/`
	for name, script := range map[string]string{
		"activated":       harness.BrokenLink,
		"activated-twice": `linkshim run -- ` + harness.BrokenLink,
		"shim-and-hook":   `ld-shim ` + harness.BrokenLink,
		"path-and-hook":   `PATH=$(linkshim path):$PATH ` + harness.BrokenLink,
		"shim-and-shim":   `ld-shim ld-shim ` + harness.BrokenLink,
		"nvcc-gcc-and-ld": `nvcc -cudart none main.o runtime.o -o app`,
		"two-installs":    `copy_installation second; second/bin/linkshim run -- timeout 30 ` + harness.BrokenLink,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			box.FakeTool(t, "gcc", counter+`gcc "$@"`)
			box.FakeTool(t, "g++", counter+`g++ "$@"`)
			result := box.Run(t, harness.Activated, script+`; runs ./app`)
			result.WantRepaired(t)
			if runs := len(box.Read(t, "runs")); result.Messages() != 1 || runs > 2 {
				t.Errorf("want one message and at most two runs of the link, not %d runs: %s", runs, result)
			}
		})
	}
}

func TestSimultaneousFirstUsesOfTheFolder(t *testing.T) {
	t.Parallel()
	const count = 16
	box := harness.NewWithRuntimeUser(t)
	box.Write(t, "job", `PATH=$(linkshim path):$PATH; command -v gcc >"shim.$1"; `+harness.BrokenLink+`.$1`)
	result := box.Run(t, harness.Installed, `seq "$1" | xargs -P0 -n1 sh -e job
		for app in app.*; do runs "./$app"; done
		sort -u shim.* >shims`, strconv.Itoa(count))
	result.WantRepaired(t)
	if result.Messages() != count {
		t.Errorf("want one repair from each of %d activations: %s", count, result)
	}
	if shims := box.Read(t, "shims"); strings.Count(shims, "\n") != 1 {
		t.Errorf("the activations do not share one folder:\n%s", shims)
	}
}
