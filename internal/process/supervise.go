package process

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Audience is who a run's output is for.
type Audience uint8

// The audiences.
const (
	Original Audience = iota // the user: past the limit, it is passed on as it comes
	Attempt                  // the user, if the run is kept: past the limit, it is dropped
	Private                  // linkshim alone
)

// Result is a finished run, with its output still held back.
type Result struct {
	Status     syscall.WaitStatus
	Overflowed bool
	// Interrupted is set if the tool or this process got a signal that ends a build.
	Interrupted bool
	channels    []*channel
}

// Failed is the result of a run that could not be started.
func Failed(err error) *Result {
	return &Result{Status: failure, channels: []*channel{{destination: 2, held: []byte(err.Error())}}}
}

const failure syscall.WaitStatus = 1 << 8 // exit status 1

// Fail turns the result into a failure.
func (r *Result) Fail() { r.Status = failure }

// OK reports whether the tool succeeded.
func (r *Result) OK() bool { return r.Status.Exited() && r.Status.ExitStatus() == 0 }

// Text is all that the tool printed.
func (r *Result) Text() (text string) {
	for _, c := range r.channels {
		text += string(c.held)
	}
	return text
}

// Release lets the user see the output.
func (r *Result) Release() {
	for _, c := range r.channels {
		Write(c.destination, c.held)
		c.held = c.held[:0]
	}
}

// Exit ends this process as the tool ended.
func (r *Result) Exit() {
	if r.Status.Signaled() {
		Die(r.Status.Signal())
	}
	os.Exit(r.Status.ExitStatus())
}

// Supervisor runs one child at a time, and hands signals on to it.
type Supervisor struct {
	// Cleanup runs before a signal ends this process between two children.
	Cleanup func()

	watching sync.Once
	mutex    sync.Mutex
	child    int
	signal   syscall.Signal
}

// Watch starts to catch signals. Run does so by itself, while the first child is already at work.
func (s *Supervisor) Watch() {
	s.watching.Do(func() {
		signals := make(chan os.Signal, 4)
		for _, caught := range [...]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
			if !signal.Ignored(caught) { // catching one would stop later children from ignoring it
				signal.Notify(signals, caught)
			}
		}
		go func() {
			for received := range signals {
				s.forward(received.(syscall.Signal))
			}
		}()
	})
}

func (s *Supervisor) forward(received syscall.Signal) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.signal = received; s.child == 0 {
		s.die(received)
	}
	_ = syscall.Kill(s.child, received)
}

func (s *Supervisor) die(by syscall.Signal) {
	s.Cleanup()
	Die(by)
}

// Run runs a program to its end, with stdin as its standard input.
func (s *Supervisor) Run(spec Spec, stdin uintptr, audience Audience) (*Result, error) {
	channels, err := openChannels(audience == Private)
	if err != nil {
		return nil, err
	}
	attributes := &syscall.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
		// Descriptors above these, such as make's jobserver, are inherited as they are.
		Files: []uintptr{stdin, uintptr(channels[0].write), uintptr(channels[len(channels)-1].write)},
	}
	var child int
	s.mutex.Lock()
	err = spec.start(func(path string, argv []string) (err error) {
		child, err = syscall.ForkExec(path, argv, attributes)
		return err
	})
	s.child = child
	s.mutex.Unlock()
	for _, c := range channels {
		c.closeWriter()
		defer c.closeReader()
	}
	if err != nil {
		return nil, err
	}
	s.Watch()
	result := &Result{channels: channels}
	result.collect(child, audience)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.child, result.Interrupted = 0, s.signal != 0 || result.Status.Signaled()
	if audience == Private && s.signal != 0 {
		s.die(s.signal)
	}
	return result, nil
}

// collect reads until the child has ended. It does not wait for the end of the output, which a
// daemon or an orphaned linker can keep open.
func (r *Result) collect(child int, audience Audience) {
	polled := make([]unix.PollFd, len(r.channels))
	for i, c := range r.channels {
		polled[i] = unix.PollFd{Fd: int32(c.reader), Events: unix.POLLIN}
	}
	ended, readsLeft, started := false, 1<<12, time.Now()
	for open := len(polled); open > 0 && readsLeft > 0; {
		// Waking up takes processor time from the build, so a longer run is checked on less often.
		timeout := min(max(int(time.Since(started).Milliseconds()), 50), 1000)
		if ended {
			timeout, readsLeft = 0, readsLeft-1
		}
		ready, err := unix.Poll(polled, timeout)
		if ready == 0 && err == nil && ended {
			return
		}
		for i, c := range r.channels {
			if ready > 0 && polled[i].Revents != 0 && !c.read() {
				polled[i].Fd, open = -1, open-1
			}
			r.bound(c, audience)
		}
		ended = ended || open > 0 && r.wait(child, syscall.WNOHANG)
	}
	for !ended {
		ended = r.wait(child, 0)
	}
}

func (r *Result) bound(c *channel, audience Audience) {
	if r.Overflowed = r.Overflowed || len(c.held) > MaxHeldBytes; r.Overflowed && audience == Original {
		r.Release()
	} else if r.Overflowed {
		c.held = c.held[:0]
	}
}

func (r *Result) wait(child, options int) (ended bool) {
	pid, err := syscall.Wait4(child, &r.Status, options, nil)
	if err != nil && !errors.Is(err, syscall.EINTR) {
		r.Fail() // the status is lost, and must not pass for success
		return true
	}
	return pid == child
}
