package process

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/linkshim/linkshim/test/harness"
)

// counter writes a line for each INT and TERM, until the file "end" exists.
const counter = `trap 'echo INT >>got' INT; trap 'echo TERM >>got' TERM; : >got; echo >ready
	until [[ -e end ]]; do sleep 0.02 & wait $! || :; done`

func TestRunPassesEachSignalOnOnce(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	cmd := box.Command(t, harness.Activated, counter)
	harness.Check(t, cmd.Start())
	waitForFile(t, box, "ready")
	want := ""
	for _, to := range []int{cmd.Process.Pid, -cmd.Process.Pid, -cmd.Process.Pid, cmd.Process.Pid} {
		for signal, name := range map[syscall.Signal]string{syscall.SIGINT: "INT\n", syscall.SIGTERM: "TERM\n"} {
			harness.Check(t, syscall.Kill(to, signal))
			want += name
			eventually(t, "the signal arrives", func() bool { return len(box.Read(t, "got")) >= len(want) })
			time.Sleep(200 * time.Millisecond) // a second one would come within this time
		}
	}
	box.Write(t, "end", "")
	harness.Check(t, cmd.Wait())
	if got := box.Read(t, "got"); got != want {
		t.Errorf("the command got %q, not %q", got, want)
	}
}

func TestRunStopsAndContinuesAsAJob(t *testing.T) {
	t.Parallel()
	for _, before := range []string{"", "yes | "} { // as the group's leader, and as a member
		stopAndContinue(t, before)
	}
}

func stopAndContinue(t *testing.T, before string) {
	t.Helper()
	box := harness.New(t)
	term := startOnTerminal(t, box, harness.Installed, `set -m
		`+before+`linkshim run -- sh -c 'echo >ready; read -r line </dev/tty; echo "$line" >typed; exit 7' || echo $? >stopped
		fg || echo $? >ended`)
	waitForFile(t, box, "ready")
	term.press(t, "\x1a")
	waitForFile(t, box, "stopped")
	term.press(t, "go on\n")
	result := term.finish(t)
	if got := box.Read(t, "stopped") + box.Read(t, "typed") + box.Read(t, "ended"); got != "148\ngo on\n7\n" {
		t.Errorf("the job gave %q: %s", got, result)
	}
}

func TestRunDoesNotWaitForADaemon(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	box.MustRun(t, harness.Installed, `linkshim run -- sh -c 'sleep 200 & echo $! >daemon'; kill "$(<daemon)"`)
}

func TestRunAsProcess1(t *testing.T) {
	t.Parallel()
	harness.Need(t, "unshare")
	box := harness.New(t)
	const container = `unshare --map-root-user --pid --fork --mount-proc `
	if !box.Run(t, harness.Plain, container+`true`).OK() {
		// Without namespaces, a subreaper gets orphans in the same way.
		harness.Need(t, "python3")
		box.Run(t, harness.Installed, `exec /usr/bin/python3 -c 'import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1)
os.execvp(sys.argv[1], sys.argv[1:])' \
			linkshim run -- sh -c "$1"`, orphanIsReaped).Want(t, 5)
		return
	}
	box.Run(t, harness.Installed, container+`linkshim run -- sh -c "$1"`, orphanIsReaped).Want(t, 5)
	box.Run(t, harness.Installed, container+`linkshim run -- sh -c 'kill -TERM 1; sleep 20'`).Want(t, 143)
}

const orphanIsReaped = `(sleep 0.1 & echo $! >orphan); while [ -e /proc/$(cat orphan) ]; do sleep 0.05; done; exit 5`

// timeout makes a process group of its own, which must still get the terminal and its keys.
func TestRunLendsTheTerminalToACommandsOwnGroup(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	term := startOnTerminal(t, box, harness.Installed, `set -m; trap : INT
		linkshim run -- timeout 20 sh -c 'read -r line; echo "$line" >typed; exec sleep 100' || echo "status $?"`)
	term.press(t, "text\n")
	waitForFile(t, box, "typed")
	term.press(t, "\x03")
	if result := term.finish(t); strings.Contains(result.Output, "status 124") {
		t.Errorf("Ctrl-C did not end the command: %s", result)
	}
}

// A script's process group has the command in it, and not linkshim.
func TestRunInAScriptPassesEachSignalOnOnce(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	cmd := box.Command(t, harness.Installed, `trap : TERM; linkshim run -- bash -c 'echo $PPID >run; '"$1"`, counter)
	harness.Check(t, cmd.Start())
	waitForFile(t, box, "ready")
	run := harness.Must(strconv.Atoi(strings.TrimSpace(box.Read(t, "run"))))(t)
	for i, to := range []int{run, -cmd.Process.Pid} {
		harness.Check(t, syscall.Kill(to, syscall.SIGTERM))
		eventually(t, "the signal arrives", func() bool { return strings.Count(box.Read(t, "got"), "TERM") > i })
		time.Sleep(200 * time.Millisecond)
	}
	box.Write(t, "end", "")
	harness.Check(t, cmd.Wait())
	if got := box.Read(t, "got"); got != "TERM\nTERM\n" {
		t.Errorf("the command got %q", got)
	}
}

func TestKillingTheGroupOfRunEndsTheWholeBuild(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	cmd := box.Command(t, harness.Activated, `sleep 100 & echo >ready; wait`)
	harness.Check(t, cmd.Start())
	waitForFile(t, box, "ready")
	harness.Check(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait()
	eventually(t, "no process is left", func() bool { return len(session(t, cmd.Process.Pid)) == 0 })
}

func TestRunSharesTheTerminalInAPipeline(t *testing.T) {
	const reader = `sh -c 'echo >ready; read -r line </dev/tty; echo "$line" >typed'`
	for name, pipeline := range map[string]string{
		"command reads": `linkshim run -- ` + reader + ` | cat`,
		"pager reads":   `linkshim run -- sh -c 'until [ -e typed ]; do sleep 0.02; done' | ` + reader,
		"second place":  `true | linkshim run -- ` + reader,
		"in a script":   `bash -c '"$@"; :' script linkshim run -- ` + reader,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.New(t)
			term := startOnTerminal(t, box, harness.Installed, `set -m; `+pipeline)
			waitForFile(t, box, "ready")
			term.press(t, "text\n")
			if result := term.finish(t); !result.OK() || box.Read(t, "typed") != "text\n" {
				t.Errorf("the pipeline gave %s", result)
			}
		})
	}
}

// Nothing can continue a session's leader, as in a container with a terminal, so Ctrl-Z must not stop it.
func TestCtrlZDoesNotHangASessionsLeader(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	term := startOnTerminal(t, box, harness.Activated, `echo >ready; read -r; exit 7`)
	waitForFile(t, box, "ready")
	term.press(t, "\x1a")
	term.press(t, "\n")
	term.finish(t).Want(t, 7)
}
