package process

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// foreground lends the terminal to a command that makes a process group of its own, as timeout does.
// Started by the shell, it would have led the foreground group already, and kept the terminal.
type foreground struct{ command int }

func (f foreground) hasLeftOurGroup() bool {
	group, err := syscall.Getpgid(f.command)
	return err == nil && group != syscall.Getpgrp()
}

// lend does nothing in a pipeline or a script, where others in our group need the terminal.
func (f foreground) lend() {
	owner, err := unix.IoctlGetInt(1, unix.TIOCGPGRP)
	if err == nil && owner == os.Getpid() && f.hasLeftOurGroup() {
		_ = unix.IoctlSetPointerInt(1, unix.TIOCSPGRP, f.command)
		_ = syscall.Kill(-f.command, syscall.SIGCONT) // it may have stopped at a read already
	}
}

// takeBack lets the summary be written, even where the terminal stops background output.
func (f foreground) takeBack() {
	if owner, err := unix.IoctlGetInt(1, unix.TIOCGPGRP); err == nil && owner == f.command {
		signal.Ignore(syscall.SIGTTOU)
		_ = unix.IoctlSetPointerInt(1, unix.TIOCSPGRP, syscall.Getpgrp())
	}
}
