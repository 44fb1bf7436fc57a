package process

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Attend runs a command as if this process had been replaced by it, and returns how it ended. The
// command stays in this process group, so the terminal and job control treat both alike.
func Attend(spec Spec, stdout, stderr uintptr) (syscall.WaitStatus, error) {
	runtime.LockOSThread() // the child dies with the thread that made it
	signals := make(chan os.Signal, 16)
	for _, caught := range [...]syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2,
		syscall.SIGALRM, syscall.SIGABRT, syscall.SIGXCPU, syscall.SIGPWR, syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGWINCH,
	} {
		if !signal.Ignored(caught) { // catching one would stop the command from ignoring it
			signal.Notify(signals, caught)
		}
	}
	w := newWitness()
	defer w.dismiss()
	attributes := &syscall.ProcAttr{Env: spec.Env, Files: []uintptr{0, stdout, stderr}, Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}}
	var child int
	err := spec.start(func(path string, argv []string) (err error) {
		child, err = syscall.ForkExec(path, argv, attributes)
		return err
	})
	if err != nil {
		return 0, err
	}
	terminal := foreground{child}
	defer terminal.takeBack()
	for _, delay := range [...]time.Duration{20 * time.Millisecond, 500 * time.Millisecond} {
		time.AfterFunc(delay, terminal.lend)
	}
	go func() {
		for received := range signals {
			number := received.(syscall.Signal)
			if number == syscall.SIGCONT {
				terminal.lend()
			}
			if !w.alsoGot(number) || terminal.hasLeftOurGroup() {
				_ = syscall.Kill(child, number)
			}
		}
	}()
	return waitFor(child, w)
}

// waitFor also reaps the orphans that come to process 1 of a container.
func waitFor(child int, w *witness) (syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, err
		case pid != child:
			w.observe(pid, status)
		case status.Stopped():
			stopWith(status.StopSignal())
		default:
			return status, nil
		}
	}
}

// stopWith stops this process as the command was stopped, so that the shell sees a stopped job.
func stopWith(by syscall.Signal) {
	// With no terminal, whoever has stopped the command will continue only that.
	terminal, err := syscall.Open("/dev/tty", syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err == nil {
		_ = syscall.Close(terminal)
	} else if by == syscall.SIGSTOP {
		return
	}
	restore := takeDefaultAction(by)
	_ = syscall.Tgkill(os.Getpid(), syscall.Gettid(), by)
	restore()
}

// AttendAndListen is Attend, and also returns the end of what the command wrote to standard error.
func AttendAndListen(spec Spec, stdout uintptr) (status syscall.WaitStatus, messages string, err error) {
	const kept = 1 << 20
	c := &channel{destination: 2}
	if err := c.open(false); err != nil {
		return 0, "", err
	}
	if stdout == 1 && isSameFile(1, 2) { // one channel keeps their order
		stdout = uintptr(c.writer)
	}
	var hasEnded atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		// A daemon may keep the channel open, so it is left once it is quiet after the end.
		for isOpen := true; isOpen; {
			wasOver := hasEnded.Load()
			if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(c.reader), Events: unix.POLLIN}}, 50); ready > 0 {
				isOpen = c.read()
				c.release()
			} else if wasOver {
				return
			}
			if len(c.text) > 2*kept {
				c.text, c.shown = slices.Clone(c.text[kept:]), len(c.text)-kept
			}
		}
	}()
	status, err = Attend(spec, stdout, uintptr(c.writer))
	c.closeWriter()
	hasEnded.Store(true)
	select {
	case <-done:
		return status, string(c.text), err
	case <-time.After(2 * time.Second): // a daemon that goes on writing
		return status, "", err
	}
}

// ShellStatus is the exit status that a shell gives for an ending.
func ShellStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// EndAs ends this process as another ended.
func EndAs(status syscall.WaitStatus) {
	if status.Signaled() {
		Die(status.Signal())
	}
	os.Exit(status.ExitStatus())
}
