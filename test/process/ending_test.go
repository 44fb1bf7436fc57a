package process

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestExitStatusAndStreams(t *testing.T) {
	onEveryRoute(t, `printf 'out\377'; printf 'err\377' >&2; exit "$STATUS"`, func(t *testing.T, s spy) {
		for _, status := range []int{0, 1, 42, 127, 255} {
			s.Env["STATUS"] = strconv.Itoa(status)
			if result := s.Run(t, s.mode, `rm -f spied; `+s.command()+` >out 2>err`); result.State.ExitCode() != status {
				t.Errorf("the tool exits with %d, and the caller sees %s", status, result)
			}
			if out, err := s.Read(t, "out"), s.Read(t, "err"); out != "out\xff" || err != "err\xff" {
				t.Errorf("with status %d, standard output is %q and standard error is %q", status, out, err)
			}
		}
	})
}

func TestDeathBySignal(t *testing.T) {
	// The signal comes from a plain sh, since bash ignores QUIT.
	onEveryRoute(t, `exec sh -c 'kill -$SIGNAL $$'`, func(t *testing.T, s spy) {
		for _, sig := range []syscall.Signal{
			syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGKILL, syscall.SIGSEGV,
			syscall.SIGPIPE, syscall.SIGTERM,
		} {
			s.Env["SIGNAL"] = strconv.Itoa(int(sig))
			result := s.Run(t, s.mode, `rm -f spied; ulimit -c 0; exec `+s.command())
			if !diedOf(result.State, sig) || result.Output != "" {
				t.Errorf("the tool dies of %q in silence, and the caller sees %s", sig, result)
			}
		}
	})
}

// make and timeout signal only the process that they started, which is the shim.
func TestSignalReachesTool(t *testing.T) {
	onEveryRoute(t, `echo $$ >pid; exec sleep 100`, func(t *testing.T, s spy) {
		for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
			s.MustRun(t, harness.Plain, `rm -f spied pid`)
			cmd := s.Command(t, s.mode, `exec `+s.command())
			harness.Check(t, cmd.Start())
			waitForFile(t, s.Sandbox, "pid")
			harness.Check(t, cmd.Process.Signal(sig))
			eventually(t, "no process is left after "+sig.String(), func() bool {
				return len(session(t, cmd.Process.Pid)) == 0 && !running(strings.TrimSpace(s.Read(t, "pid")))
			})
			if _, failed := errors.AsType[*exec.ExitError](cmd.Wait()); !failed || !diedOf(cmd.ProcessState, sig) {
				t.Errorf("after %q the caller sees %s", sig, cmd.ProcessState)
			}
		}
	})
}

// As under nohup.
func TestIgnoredSignalsStayIgnored(t *testing.T) {
	onEveryRoute(t, `kill -HUP $$; kill -INT $$; echo survived`, func(t *testing.T, s spy) {
		if result := s.MustRun(t, s.mode, `trap '' HUP INT; `+s.command()); result.Output != "survived\n" {
			t.Errorf("the tool did not survive: %s", result)
		}
	})
}

func diedOf(state *os.ProcessState, sig syscall.Signal) bool {
	status := state.Sys().(syscall.WaitStatus)
	return status.Signaled() && status.Signal() == sig
}
