package process

import (
	"os"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/test/harness"
)

// withReporter returns a sandbox with a program that prints whether a shim has started it.
func withReporter(t *testing.T) *harness.Sandbox {
	t.Helper()
	box := harness.New(t)
	box.Write(t, "reporter.c", `#include <stdio.h>
		#include <stdlib.h>
		int main(int argc, char** argv) { printf("%s %s", getenv("LINKSHIM_RUNNING") ? "shim" : "direct", argv[0]); }`)
	box.MustRun(t, harness.Plain, `gcc reporter.c -o reporter; mkdir tools`)
	return box
}

func TestHookHandsOverOnlyWhatRulesNeed(t *testing.T) {
	t.Parallel()
	box := withReporter(t)
	for line, want := range map[string]string{
		"gcc -O2 -c a.c":                    "direct",
		"clang++ -E a.cc":                   "direct",
		"gcc -c -I/opt/cuda/include a.c":    "shim",
		"gcc a.o":                           "shim",
		"gcc a.o -Xlinker -E":               "shim",
		"ld -S a.o":                         "shim",
		"nvcc -c a.c":                       "shim",
		"mold -run make":                    "direct",
		"ccache gcc -c a.c":                 "direct",
		"ccache /x/nvcc -c a.c":             "shim",
		"ccache debug=1 distcc gcc a.o":     "shim",
		"ccache --show-stats":               "direct",
		"sccache rustc --crate-name cuda":   "direct",
		"ccache ./wrapper -c a.cu":          "shim",
		"cc1 a.c":                           "direct",
		"make gcc":                          "direct",
		"x86_64-conda-linux-gnu-g++-14 a.o": "shim",
	} {
		name, _, _ := strings.Cut(line, " ")
		result := box.MustRun(t, harness.Activated, `ln -f reporter "tools/$1"; exec -a typed tools/`+line, name)
		if result.Output != want+" typed" {
			t.Errorf("%s: got %q, want %q and the same argv[0]", line, result.Output, want)
		}
	}
}

func TestHookAndShimKnowTheSameNames(t *testing.T) {
	t.Parallel()
	box := withReporter(t)
	for _, target := range []string{"", "llvm-", "x86_64-linux-gnu-", "x"} {
		for _, tool := range []string{"cc", "g++", "clang", "ld", "ld.lld", "nvcc", "gfortran", "gcc-ar", "lld", "c++filt"} {
			for _, version := range []string{"", "-14", "-4.8", "12", "-posix"} {
				name := target + tool + version
				result := box.MustRun(t, harness.Activated, `ln reporter "tools/$1"; "tools/$1" --version`, name)
				if handed := strings.HasPrefix(result.Output, "shim"); handed != (command.GrammarOf(name) != 0) {
					t.Errorf("%s is handed over: %t, and its grammar is %d", name, handed, command.GrammarOf(name))
				}
			}
		}
	}
}

// Any shim that ran would complain of the setting.
func TestRealHostCompilesMeetNoShim(t *testing.T) {
	t.Parallel()
	harness.Need(t, "clang", "gfortran", "ccache")
	harness.New(t).Run(t, harness.Activated, `use main.c main.cpp; echo end >main.f90; export LINKSHIM_MODE=bad
		gcc -c main.c; g++ -c main.cpp; clang -fno-integrated-cc1 -c main.c; gfortran -c main.f90; ccache gcc -c main.c`).WantSilent(t)
}

func TestHookLeavesWhatCannotBeStartedAgain(t *testing.T) {
	t.Parallel()
	box := withReporter(t)
	box.MustRun(t, harness.Plain, `ln reporter gcc`)
	for _, script := range []string{`/lib64/ld-linux-x86-64.so.2 ./gcc a.o`, `ulimit -v 500000; ./gcc a.o`} {
		box.Run(t, harness.Activated, script).Want(t, 0, `^direct ./gcc$`)
	}
}

func TestActivationSetsOnlyItsOwnVariables(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	box.Env["LD_PRELOAD"], box.Env["ASAN_OPTIONS"] = "libm.so.6", "detect_leaks=0"
	box.Run(t, harness.Installed, `diff <(env | sort) <(linkshim run -- env | sort) | grep -v '^[<>] _=' | grep '^>'
		find . "$HOME" "$XDG_DATA_HOME" "$XDG_CACHE_HOME" "$TMPDIR" -mindepth 1`).
		Want(t, 0, `^> LD_PRELOAD=libm.so.6:\S+/hook.so\n> LINKSHIM_RUN=\S+\n$`)
}

func TestAwkwardPrefixesAndOtherUsers(t *testing.T) {
	if os.Geteuid() != 0 {
		harness.Skip(t, "needs root, to change the user")
	}
	harness.Need(t, "setpriv")
	const asNobody = `setpriv --reuid 65534 --regid 65534 --clear-groups `
	for name, script := range map[string]string{
		"space, and then another user":          `copy_installation 'a b:c'; 'a b:c/bin/linkshim' run -- ` + asNobody,
		"private folder, and then another user": `umask 077; copy_installation private; private/bin/linkshim run -- ` + asNobody,
		"space, as another user":                `copy_installation 'a b'; ` + asNobody + `'a b/bin/linkshim' run -- `,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			box.MustRun(t, harness.Plain, `cp "$CUDA/lib64/libcudart_static.a" .; chown 65534 . "$TMPDIR"`)
			result := box.Run(t, harness.Installed, script+`/usr/bin/gcc -L. -lcudart_static main.o runtime.o -o app; ./app`)
			result.WantRepaired(t)
			if strings.Contains(result.Output, "ld.so") || result.Messages() != 1 {
				t.Errorf("want only the repair: %s", result)
			}
		})
	}
}

// As under sudo -E.
func TestRootMakesNothingInAnotherUsersHome(t *testing.T) {
	if os.Geteuid() != 0 {
		harness.Skip(t, "needs root")
	}
	t.Parallel()
	harness.NewWithRuntimeUser(t).Run(t, harness.Activated, `unset "${!XDG_@}"; chown 65534 "$HOME"
		linkshim path; linkshim cmake; nvcc -c runtime.c; `+harness.BrokenLink+`
		[[ -z $(ls -A "$HOME") ]]`).WantRepaired(t)
}

func TestPromptIsShownWhileTheToolWaits(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.FakeTool(t, "gcc", `printf 'licence? '; read -r answer </dev/tty; echo "got $answer"`)
	term := startOnTerminal(t, box, harness.Activated, harness.HealthyLink)
	prompt := make([]byte, 100)
	if n := harness.Must(term.keyboard.Read(prompt))(t); string(prompt[:n]) != "licence? " {
		t.Errorf("the terminal shows %q", prompt[:n])
	}
	term.press(t, "yes\n")
	term.finish(t).Want(t, 0, "^yes\r\ngot yes\r\n$")
}

func TestSlowRunIsStillRepaired(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.FakeTool(t, "gcc", `[[ -e slept ]] || { touch slept; echo working; sleep 4; }; exec /usr/bin/gcc "$@"`)
	box.Run(t, harness.Activated, harness.BrokenLink+`; ./app`).Want(t, 0, `^working\n(?s:.*)linkshim: repaired .* messages are above`)
}
