package process

import (
	"bytes"
	"errors"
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

// Result is a finished run. Its output is still held back, unless it ran long.
type Result struct {
	Status     syscall.WaitStatus
	Overflowed bool
	// Streamed is set if the user has seen some of the output.
	Streamed bool
	// Interrupted is set if the tool or this process got a signal that ends a build.
	Interrupted bool
	// CutShort is set if linkshim stopped the run. Its output is then not for the user.
	CutShort bool

	channels []*channel
	isDoomed func(output string) bool
}

// Failed is the result of a run that could not be started.
func Failed(err error) *Result {
	return &Result{Status: failure, channels: []*channel{{destination: 2, text: []byte(err.Error())}}}
}

const failure syscall.WaitStatus = 1 << 8 // exit status 1

// Fail turns the result into a failure.
func (r *Result) Fail() { r.Status = failure }

// OK reports whether the tool succeeded.
func (r *Result) OK() bool { return r.Status.Exited() && r.Status.ExitStatus() == 0 }

// Text is all that the tool printed.
func (r *Result) Text() (text string) {
	for _, c := range r.channels {
		text += string(c.text)
	}
	return text
}

// Release lets the user see the rest of the output.
func (r *Result) Release() {
	for _, c := range r.channels {
		c.release()
	}
}

// Exit ends this process as the tool ended.
func (r *Result) Exit() { EndAs(r.Status) }

// collect reads until the child has ended. It does not wait for the end of the output, which a
// daemon or an orphaned linker can keep open.
func (r *Result) collect(child int, audience Audience) {
	polled := make([]unix.PollFd, len(r.channels))
	for i, c := range r.channels {
		polled[i] = unix.PollFd{Fd: int32(c.reader), Events: unix.POLLIN}
	}
	started := time.Now()
	for {
		// Waking up takes processor time from the build, so a longer run is checked on less often.
		_, anyOpen := r.readReady(polled, min(max(time.Since(started), 50*time.Millisecond), streamDelay), audience)
		options := syscall.WNOHANG
		if !anyOpen {
			options = 0
		}
		if ended := r.reap(child, options); ended {
			break
		}
		r.stopIfDoomed(child, started)
		if audience != Private && !r.CutShort {
			r.streamDue(started)
		}
	}
	// A daemon that goes on writing must not keep us here.
	const maxLastReads = 1 << 12
	for range maxLastReads {
		if anyReady, anyOpen := r.readReady(polled, 0, audience); !anyReady || !anyOpen {
			return
		}
	}
}

// readReady waits for output, and reads each channel that has some.
func (r *Result) readReady(polled []unix.PollFd, timeout time.Duration, audience Audience) (anyReady, anyOpen bool) {
	ready, err := unix.Poll(polled, int(timeout.Milliseconds()))
	for i, c := range r.channels {
		if ready > 0 && polled[i].Revents != 0 {
			if isOpen := c.read(); !isOpen {
				polled[i].Fd = -1
			}
			r.bound(c, audience)
		}
		anyOpen = anyOpen || polled[i].Fd >= 0
	}
	return ready > 0 || err != nil, anyOpen
}

func (r *Result) stopIfDoomed(child int, started time.Time) {
	// A short run ends by itself, and a long one has its #error among its first messages.
	const patience, searched = 500 * time.Millisecond, 256 << 10
	if r.isDoomed == nil || r.Streamed || time.Since(started) < patience {
		return
	}
	text := r.channels[len(r.channels)-1].text
	if !bytes.Contains(text[:min(len(text), searched)], []byte("#error")) {
		return
	}
	r.CutShort, r.isDoomed = r.isDoomed(string(text[:min(len(text), searched)])), nil
	if r.CutShort {
		stopWork(child)
	}
}

func (r *Result) streamDue(started time.Time) {
	for _, c := range r.channels {
		if c.isDue(started) {
			r.Release()
			r.Streamed = true
		}
	}
}

func (r *Result) bound(c *channel, audience Audience) {
	r.Overflowed = r.Overflowed || len(c.text) > MaxHeldBytes
	if !r.Overflowed {
		return
	}
	if audience == Original {
		r.Release()
	}
	c.forget()
}

func (r *Result) reap(child, options int) (ended bool) {
	pid, err := syscall.Wait4(child, &r.Status, options, nil)
	if err != nil && !errors.Is(err, syscall.EINTR) {
		r.Fail() // the status is lost, and must not pass for success
		return true
	}
	return pid == child
}
