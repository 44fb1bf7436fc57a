package install_test

import (
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// filesUnder lists everything but folders, as one line.
func filesUnder(t *testing.T, s *harness.Sandbox, dir string) string {
	t.Helper()
	listing := s.MustRun(t, harness.Plain, `[ ! -e "$1" ] || find "$1" ! -type d -printf '%P\n' | sort`, dir)
	return strings.Join(strings.Fields(listing.Output), " ")
}

func TestDefaultPrefixGetsProgramsAndCompletionsOnly(t *testing.T) {
	s := withTarball(t)
	s.MustRun(t, harness.Plain, `unpacked/install.sh`)
	const want = ".local/bin/ld-shim .local/bin/linkshim .local/bin/nvcc-shim .local/lib/linkshim/hook.so " +
		".local/share/bash-completion/completions/linkshim .local/share/fish/vendor_completions.d/linkshim.fish " +
		".local/share/zsh/site-functions/_linkshim"
	if got := filesUnder(t, s, s.Env["HOME"]); got != want {
		t.Errorf("the home folder has\n%s\nwant\n%s", got, want)
	}
	s.MustRun(t, harness.Plain, `. ~/.local/share/bash-completion/completions/linkshim; complete -p linkshim`)
}

func TestPathHintWorksAndAppearsOnlyWhenNeeded(t *testing.T) {
	s := withTarball(t)
	_, hint, _ := strings.Cut(installTarball(t, s).Output, "To add it: ")
	again := s.MustRun(t, harness.Plain, hint+`command -v linkshim; unpacked/install.sh --prefix="$1/"`, prefix)
	wantText(t, again, s.Path(prefix+"/bin/linkshim"))
	if strings.Contains(again.Output, "PATH") {
		t.Errorf("the hint appears for a folder on PATH: %s", again)
	}
}

func TestFailedInstallLeavesNoFiles(t *testing.T) {
	for _, test := range []struct{ name, script, message string }{
		{"unknown option", `unpacked/install.sh --prefix to --prefx`, "unknown argument --prefx"},
		{"prefix with no folder", `unpacked/install.sh --prefix --uninstall`, "name a folder"},
		{"script on its own", `cp unpacked/install.sh .; ./install.sh --prefix to`, "unpacked tarball"},
		{"clone with no Go", `touch unpacked/go.mod; mkdir few; ln -s $(type -P dirname mktemp rm) few
			PATH=$PWD/few unpacked/install.sh --prefix to`, "needs Go"},
		{"programs that do not run", `printf '\177ELF\0' >unpacked/bin/linkshim; unpacked/install.sh --prefix to`, "does not run"},
		{"last file cannot be written", `mkdir -p to/share/fish/vendor_completions.d/linkshim.fish
			unpacked/install.sh --prefix to`, "cannot write"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := withTarball(t)
			result := s.Run(t, harness.Plain, test.script)
			if result.OK() {
				t.Fatalf("it succeeds: %s", result)
			}
			wantText(t, result, test.message)
			if left := filesUnder(t, s, "to") + filesUnder(t, s, s.Env["TMPDIR"]); left != "" {
				t.Errorf("it leaves %s", left)
			}
		})
	}
}

func TestUpgradeWhileABuildRuns(t *testing.T) {
	s := withTarball(t)
	installTarball(t, s)
	prepareLink(t, s)
	s.PrependPath(s.Path(prefix + "/bin"))
	// This g++ upgrades linkshim in the middle of a link, so the old shim is certain to be running.
	// A byte more makes each program a different file that still runs.
	s.Write(t, "tools/g++", `#!/bin/sh
		case " $* " in *" -o app "*) [ -e upgraded ] || unpacked/install.sh --prefix "$PREFIX" >upgraded || exit ;; esac
		exec "$REAL_CXX" "$@"`)
	s.Env["PREFIX"] = prefix
	s.Run(t, harness.Plain, `
		for program in unpacked/bin/* unpacked/lib/linkshim/*; do echo >>"$program"; done
		chmod +x tools/g++
		export REAL_CXX=$(command -v g++) PATH=$PWD/tools:$PATH
		linkshim run -- sh -ec "ld-shim $1; rm app; $1"
		runs ./app`, brokenLink).WantRepaired(t)
	s.MustRun(t, harness.Plain, `diff -r unpacked/bin "$1/bin"; diff -r unpacked/lib "$1/lib"`, prefix)
	s.Run(t, harness.Plain, "linkshim run -- "+brokenLink).WantRepaired(t)
}

func TestUninstall(t *testing.T) {
	s := withTarball(t)
	s.Write(t, prefix+"/bin/other", "")
	installTarball(t, s)
	prepareLink(t, s)
	shims := strings.TrimSpace(s.MustRun(t, harness.Plain, `"$1/bin/linkshim" path`, prefix).Output)

	const uninstall = `unpacked/install.sh --uninstall --prefix "$1"`
	wantText(t, s.MustRun(t, harness.Plain, uninstall, prefix), "Removed", s.Env["XDG_DATA_HOME"]+"/linkshim")
	if got := filesUnder(t, s, prefix); got != "bin/other" {
		t.Errorf("the prefix has %q, want only the file that was there before", got)
	}
	// A CMake folder may remember a path in the folder of shims.
	s.Run(t, harness.Plain, `PATH=$1:$PATH; `+brokenLink, shims).WantRepaired(t)

	result := s.MustRun(t, harness.Plain, uninstall, prefix)
	wantText(t, result, "is not installed")
	_, removal, _ := strings.Cut(result.Output, "To remove them: ")
	s.MustRun(t, harness.Plain, strings.Replace(removal, " /var/lib/linkshim", "", 1)) // Other tests are using that one.
	for _, name := range []string{"HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		if left := filesUnder(t, s, s.Env[name]); left != "" {
			t.Errorf("after %q, %s still has %s", removal, name, left)
		}
	}
}
