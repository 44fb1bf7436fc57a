package probe

import (
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/proc"
)

// isSilenced reports whether the build sends this one command's messages to /dev/null. A build
// that is silent as a whole is no probe.
func isSilenced() bool {
	var own syscall.Stat_t
	if err := syscall.Fstat(2, &own); err != nil || !isNull(&own) {
		return false
	}
	caller := proc.ID(os.Getppid())
	for isSubshell(caller) {
		caller = caller.Parent()
	}
	if speaks(caller) {
		return true
	}
	return speaks(caller.Parent()) && slices.ContainsFunc(caller.Descriptors(), func(number int) bool {
		return number >= firstSavedDescriptor && fspath.SameFile(caller.Descriptor(number), caller.Parent().Descriptor(2))
	})
}

// A shell may redirect its own descriptor for one command, and keeps the old one aside from here on.
const firstSavedDescriptor = 10

func isNull(stat *syscall.Stat_t) bool {
	return stat.Mode&syscall.S_IFMT == syscall.S_IFCHR && stat.Rdev == unix.Mkdev(1, 3)
}

// speaks reports whether a process's standard error leads anywhere.
func speaks(p proc.ID) bool {
	var stat syscall.Stat_t
	err := syscall.Stat(p.Descriptor(2), &stat)
	return err == nil && !isNull(&stat)
}

// isSubshell reports whether a process is a fork of its parent that has started no other program.
func isSubshell(p proc.ID) bool {
	return p.Words()[0] != "" && slices.Equal(p.Words(), p.Parent().Words())
}
