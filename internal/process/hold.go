package process

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// MaxHeldBytes bounds the output of one run that is held back.
const MaxHeldBytes = 16 << 20

// channel carries what a child writes for one of our descriptors.
type channel struct {
	destination   int
	reader, write int
	terminal      [2]*os.File
	held          []byte
}

// openChannels returns one channel for standard output and one for standard error; or one for
// both if they are the same file, which keeps their order. With private set, they are not for
// the user's eyes.
func openChannels(private bool) ([]*channel, error) {
	var out, errs syscall.Stat_t
	_, _ = syscall.Fstat(1, &out), syscall.Fstat(2, &errs)
	channels := []*channel{{destination: 2}}
	if !private && (out.Dev != errs.Dev || out.Ino != errs.Ino) {
		channels = []*channel{{destination: 1}, channels[0]}
	}
	for _, c := range channels {
		if private || !c.openTerminal() {
			var ends [2]int
			if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
				return nil, err
			}
			c.reader, c.write = ends[0], ends[1]
		}
	}
	return channels, nil
}

// openTerminal gives the child a terminal if the destination is one, so that it uses colour.
func (c *channel) openTerminal() bool {
	modes, err := unix.IoctlGetTermios(c.destination, unix.TCGETS)
	if err != nil {
		return false
	}
	outer, inner, err := pty.Open()
	if err != nil {
		return false
	}
	c.terminal, c.reader, c.write = [2]*os.File{outer, inner}, int(outer.Fd()), int(inner.Fd())
	modes.Oflag &^= unix.OPOST // the real terminal will translate line ends
	_ = unix.IoctlSetTermios(c.write, unix.TCSETS, modes)
	if size, err := unix.IoctlGetWinsize(c.destination, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(c.write, unix.TIOCSWINSZ, size)
	}
	return true
}

func (c *channel) closeWriter() { closeEnd(c.terminal[1], c.write) }
func (c *channel) closeReader() { closeEnd(c.terminal[0], c.reader) }

func closeEnd(file *os.File, fd int) {
	if file != nil {
		_ = file.Close()
	} else {
		_ = syscall.Close(fd)
	}
}

// read takes what is waiting, and reports false at the end.
func (c *channel) read() bool {
	c.held = slices.Grow(c.held, 512)
	n, err := syscall.Read(c.reader, c.held[len(c.held):cap(c.held)])
	c.held = c.held[:len(c.held)+max(n, 0)]
	return n > 0 || errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.EAGAIN)
}
