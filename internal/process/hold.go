package process

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// MaxHeldBytes bounds the output of one run that is held back.
const MaxHeldBytes = 16 << 20

const (
	// holdTime is how long a tool runs before its output is passed on. It may be a prompt.
	holdTime = 3 * time.Second
	// streamDelay is how long later output waits. The last words of a run that fails come just
	// before its end, and so can still be dropped if the command is repaired.
	streamDelay = 500 * time.Millisecond
)

// channel carries what a child writes for one of our descriptors.
type channel struct {
	destination    int
	reader, writer int
	terminal       [2]*os.File
	text           []byte
	shown          int       // how much of the text has been passed on
	waitingSince   time.Time // when the first byte that has not been passed on came
}

// openChannels returns one channel for standard output and one for standard error; or one for
// both if they are the same file, which keeps their order. With private set, they are not for
// the user's eyes.
func openChannels(private bool) ([]*channel, error) {
	channels := []*channel{{destination: 2}}
	if !private && !isSameFile(1, 2) {
		channels = []*channel{{destination: 1}, channels[0]}
	}
	for _, c := range channels {
		if err := c.open(private); err != nil {
			return nil, err
		}
	}
	return channels, nil
}

func isSameFile(fd, other int) bool {
	var a, b syscall.Stat_t
	_, _ = syscall.Fstat(fd, &a), syscall.Fstat(other, &b)
	return a.Dev == b.Dev && a.Ino == b.Ino
}

// open gives the child a terminal if the destination is one, so that it uses colour.
func (c *channel) open(private bool) error {
	if !private {
		if err := c.openTerminal(); err == nil {
			return nil
		}
	}
	var ends [2]int
	err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC)
	c.reader, c.writer = ends[0], ends[1]
	return err
}

func (c *channel) openTerminal() error {
	modes, err := unix.IoctlGetTermios(c.destination, unix.TCGETS)
	if err != nil {
		return err
	}
	outer, inner, err := pty.Open()
	if err != nil {
		return err
	}
	c.terminal, c.reader, c.writer = [2]*os.File{outer, inner}, int(outer.Fd()), int(inner.Fd())
	modes.Oflag &^= unix.OPOST // the real terminal will translate line ends
	_ = unix.IoctlSetTermios(c.writer, unix.TCSETS, modes)
	if size, err := unix.IoctlGetWinsize(c.destination, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(c.writer, unix.TIOCSWINSZ, size)
	}
	return nil
}

func (c *channel) closeWriter() { closeEnd(c.terminal[1], c.writer) }
func (c *channel) closeReader() { closeEnd(c.terminal[0], c.reader) }

func closeEnd(file *os.File, fd int) {
	if file != nil {
		_ = file.Close()
	} else {
		_ = syscall.Close(fd)
	}
}

// read takes what is waiting, and reports whether more may come.
func (c *channel) read() (isOpen bool) {
	if !c.isHolding() {
		c.waitingSince = time.Now()
	}
	c.text = slices.Grow(c.text, 512)
	n, err := syscall.Read(c.reader, c.text[len(c.text):cap(c.text)])
	c.text = c.text[:len(c.text)+max(n, 0)]
	return n > 0 || errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.EAGAIN)
}

func (c *channel) isHolding() bool { return c.shown < len(c.text) }

// isDue reports whether output of a tool that still runs has waited long enough.
func (c *channel) isDue(started time.Time) bool {
	return c.isHolding() && time.Since(started) >= holdTime && time.Since(c.waitingSince) >= streamDelay
}

func (c *channel) release() {
	Write(c.destination, c.text[c.shown:])
	c.shown = len(c.text)
}

func (c *channel) forget() { c.text, c.shown = c.text[:0], 0 }
