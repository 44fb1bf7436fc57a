package probe

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/linkshim/linkshim/internal/fspath"
)

// isSilenced reports whether the build sends this one command's messages to /dev/null. A build
// that is silent as a whole is no probe.
func isSilenced() bool {
	var own syscall.Stat_t
	if err := syscall.Fstat(2, &own); err != nil || !isNull(&own) {
		return false
	}
	caller := os.Getppid()
	for isSubshell(caller) {
		caller = parentOf(caller)
	}
	if speaks(caller) {
		return true
	}
	// A shell may redirect its own descriptor for one command, and keep the old one aside from 10 on.
	given := descriptor(parentOf(caller), "2")
	for _, number := range fspath.Names(fmt.Sprintf("/proc/%d/fd", caller)) {
		if len(number) > 1 && speaks(parentOf(caller)) && fspath.SameFile(descriptor(caller, number), given) {
			return true
		}
	}
	return false
}

func isNull(stat *syscall.Stat_t) bool {
	return stat.Mode&syscall.S_IFMT == syscall.S_IFCHR && stat.Rdev == unix.Mkdev(1, 3)
}

func descriptor(pid int, number string) string { return fmt.Sprintf("/proc/%d/fd/%s", pid, number) }

// speaks reports whether a process's standard error leads anywhere.
func speaks(pid int) bool {
	var stat syscall.Stat_t
	err := syscall.Stat(descriptor(pid, "2"), &stat)
	return err == nil && !isNull(&stat)
}

// isSubshell reports whether a process is a fork of its parent that has started no other program.
func isSubshell(pid int) bool {
	line := procFile(pid, "cmdline")
	return line != "" && line == procFile(parentOf(pid), "cmdline")
}

func parentOf(pid int) (parent int) {
	_, rest, _ := strings.Cut(procFile(pid, "status"), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}

func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}
