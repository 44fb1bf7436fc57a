package process

import (
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMissingTool(t *testing.T) {
	for _, test := range []struct {
		name, tool string
		mode       harness.Mode
		script     string
	}{
		{"first-word", "gcc-99", harness.Installed, `PATH=$PATH:$PWD/searched ld-shim gcc-99 main.o`},
		{"default", "nvcc", harness.Installed, `shim=$(command -v nvcc-shim); PATH=$PWD/searched "$shim" -c main.c`},
		{"removed-after-activation", "gcc-99", harness.OnPath, `rm searched/gcc-99; gcc-99 main.o`},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			box := harness.New(t)
			if test.mode == harness.OnPath {
				box.MustRun(t, harness.Plain, `install -D /bin/true searched/gcc-99`)
				box.PrependPath(box.Path("searched"))
			}
			result := box.Run(t, test.mode, test.script)
			_, message := result.Split()
			if result.State.ExitCode() != 127 || !strings.Contains(message, test.tool) || !strings.Contains(message, box.Path("searched")) {
				t.Errorf("want status 127, the tool's name and the folders searched: %s", result)
			}
		})
	}
}

func TestShimAsCompilerGetsHint(t *testing.T) {
	t.Parallel()
	result := harness.NewWithRuntimeUser(t).Run(t, harness.Installed, `ld-shim -O2 -c main.c -o main.o`)
	if _, hint := result.Split(); result.OK() || result.Messages() != 1 || !strings.Contains(hint, "ld-shim gcc") {
		t.Errorf(`want a failure, and one hint to write "ld-shim gcc": %s`, result)
	}
}

func TestUnusableHome(t *testing.T) {
	// Not even root can create anything in /proc.
	for name, home := range map[string]string{"read-only": "/proc", "absent": "/proc/absent", "unset": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			for variable := range box.Env {
				if variable == "HOME" || strings.HasPrefix(variable, "XDG_") {
					delete(box.Env, variable)
				}
			}
			if home != "" {
				box.Env["HOME"] = home
			}
			const build = `rm -f app; nvcc -c runtime.c; ` + harness.HealthyLink + `; runs ./app`
			box.MustRun(t, harness.Plain, build)
			box.MustRun(t, harness.Activated, build)
			box.MustRun(t, harness.Installed, `eval "$(linkshim env)"; `+build)
			box.MustRun(t, harness.Installed, `PATH=$(linkshim path):$PATH; `+build)
			box.MustRun(t, harness.Installed, `rm app; nvcc-shim -c runtime.c; ld-shim `+harness.BrokenLink+`; runs ./app`).WantRepaired(t)
		})
	}
}
