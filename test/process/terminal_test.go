package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/linkshim/linkshim/test/harness"
)

// terminal is a snippet that runs on a terminal of its own.
type terminal struct {
	cmd      *exec.Cmd
	keyboard *os.File
}

func startOnTerminal(t *testing.T, box *harness.Sandbox, mode harness.Mode, script string) terminal {
	t.Helper()
	box.Env["TERM"] = "xterm"
	cmd := box.Command(t, mode, script)
	keyboard := harness.Must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))(t)
	t.Cleanup(func() { harness.Check(t, keyboard.Close()) })
	return terminal{cmd, keyboard}
}

func (term terminal) press(t *testing.T, keys string) {
	t.Helper()
	harness.Must(term.keyboard.WriteString(keys))(t)
}

// finish waits for the snippet's end, and returns all that the terminal showed.
func (term terminal) finish(t *testing.T) harness.Result {
	t.Helper()
	shown, err := io.ReadAll(term.keyboard)
	if !errors.Is(err, syscall.EIO) { // A terminal's end of file.
		harness.Check(t, err)
	}
	if err := term.cmd.Wait(); term.cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return harness.Result{Output: string(shown), State: term.cmd.ProcessState}
}

func TestColour(t *testing.T) {
	for _, test := range []struct{ name, tool, script string }{
		{"compile", "gcc", `gcc -c warns.c`},
		{"link", "gcc", harness.HealthyLink + ` warns.c`},
		{"failed-link", "ld.lld", `gcc -fuse-ld=lld runtime.o -L"$CUDA/lib64" -lcudart -o app`},
		{"nvcc", "gcc", `nvcc -c warns.c`},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			harness.Need(t, test.tool)
			box := harness.NewWithRuntimeUser(t)
			box.Write(t, "warns.c", "#warning in colour\n")
			plain := startOnTerminal(t, box, harness.Plain, test.script).finish(t)
			if !strings.Contains(plain.Output, "\x1b[") {
				t.Fatalf("there is no colour with no shim: %s", plain)
			}
			shimmed := startOnTerminal(t, box, harness.Activated, test.script).finish(t).WithoutSummary()
			if shimmed.Output != plain.Output || shimmed.State.ExitCode() != plain.State.ExitCode() {
				t.Errorf("the terminal shows\n%q (%s), not\n%q (%s)", shimmed.Output, shimmed.State, plain.Output, plain.State)
			}
		})
	}
}

// slowLinker hangs after the first link that succeeds, which for a broken link is the repaired one.
const slowLinker = `#!/bin/sh
case " $* " in *" --version "* | *" --verbose "* | *" -v "*) exec /usr/bin/ld "$@" ;; esac
/usr/bin/ld "$@" || exit
echo $$ >hanging
exec sleep 100
`

func TestCtrlC(t *testing.T) {
	interrupt := func(t *testing.T, box *harness.Sandbox, mode harness.Mode, command, statuses string) {
		box.Write(t, "slow/ld", slowLinker)
		harness.Check(t, os.Chmod(box.Path("slow/ld"), 0o755))
		// The shell stays, as a user's does: its end would hang up on any orphan.
		term := startOnTerminal(t, box, mode, `trap : INT; `+command+` || echo $? >status; read -r`)
		waitForFile(t, box, "hanging")
		term.press(t, "\x03")
		waitForFile(t, box, "status")
		eventually(t, "only the shell is left", func() bool {
			shell := map[harness.Mode]int{harness.Plain: 1, harness.Activated: 2}[mode] // with linkshim run
			return len(session(t, term.cmd.Process.Pid)) == shell && !running(strings.TrimSpace(box.Read(t, "hanging")))
		})
		term.press(t, "\n")
		if result := term.finish(t); !slices.Contains(strings.Fields(statuses), strings.TrimSpace(box.Read(t, "status"))) {
			t.Errorf("the command ended with %s%s", box.Read(t, "status"), result)
		}
		for _, left := range harness.Must(os.ReadDir(box.Env["TMPDIR"]))(t) {
			// Given a response file, gcc leaves its own copy behind with no shim too.
			if !strings.Contains(command, "@") || !strings.HasPrefix(left.Name(), "cc") {
				t.Errorf("%s is left in TMPDIR", left.Name())
			}
		}
	}
	for _, test := range []struct{ name, command, statuses string }{
		{"link", harness.HealthyLink + ` -Bslow`, "130"},
		// nvcc catches the signal, and exits with its number. The shim passes on its own copy too, which can end nvcc first.
		{"nvcc-link", `nvcc -Xcompiler -Bslow main.o runtime.o -o app`, "2 130"},
	} {
		t.Run(test.name, func(t *testing.T) {
			plainAndActivated(t, func(t *testing.T, box *harness.Sandbox, mode harness.Mode) {
				interrupt(t, box, mode, test.command, test.statuses)
			})
		})
	}
	// This repair has a private response file and a private folder to clear away.
	t.Run("repaired-link", func(t *testing.T) {
		t.Parallel()
		box := harness.NewWithRuntimeUser(t)
		box.MustRun(t, harness.Plain, `use driver.c
			gcc -shared -fPIC -I"$CUDA/include" driver.c -L"$CUDA/lib64/stubs" -lcuda -o libgpu.so
			echo main.o -L. -lgpu -lnvToolsExt -o app >link.rsp`)
		interrupt(t, box, harness.Activated, `gcc -Bslow @link.rsp`, "130")
	})
}
