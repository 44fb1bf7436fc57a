package process

import (
	"sync"
	"syscall"
	"time"
)

// witness tells a signal for the whole process group, such as Ctrl-C, from one for this process
// alone. Only the second kind must be passed on, and Go does not show who sent a signal. It is an
// idle shell in the same group, which the first kind ends or stops too.
type witness struct {
	mutex sync.Mutex
	pid   int
	input int // the shell ends when this is closed
	hit   chan syscall.Signal
}

func newWitness() *witness {
	w := &witness{hit: make(chan syscall.Signal, 16)}
	w.start()
	return w
}

// start leaves the witness without a process if there is no shell. Every signal is then passed on.
func (w *witness) start() {
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
		return
	}
	input := uintptr(ends[0])
	w.pid, _ = syscall.ForkExec("/bin/sh", []string{"linkshim-witness", "-c", "ulimit -c 0; read line"}, &syscall.ProcAttr{Dir: "/", Files: []uintptr{input, input, input}})
	w.input = ends[1]
	_ = syscall.Close(ends[0])
}

// observe takes in what has happened to some child.
func (w *witness) observe(pid int, status syscall.WaitStatus) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if pid != w.pid || (!status.Stopped() && !status.Signaled()) {
		return
	}
	by := status.Signal()
	if status.Stopped() {
		by = status.StopSignal()
		_ = syscall.Kill(w.pid, syscall.SIGKILL)
	}
	select {
	case w.hit <- by:
	default:
	}
	_ = syscall.Close(w.input)
	w.start()
}

// alsoGot waits a moment for the witness to be hit by a signal that this process has received.
func (w *witness) alsoGot(received syscall.Signal) bool {
	if received == syscall.SIGCONT || received == syscall.SIGWINCH { // these leave no trace, and do no harm twice
		return false
	}
	for deadline := time.After(100 * time.Millisecond); ; {
		select {
		case by := <-w.hit:
			if by == received {
				return true
			}
		case <-deadline:
			return false
		}
	}
}

func (w *witness) dismiss() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.pid > 0 {
		_ = syscall.Kill(w.pid, syscall.SIGKILL)
		_, _ = syscall.Wait4(w.pid, nil, 0, nil)
	}
}
