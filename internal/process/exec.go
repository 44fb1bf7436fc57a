package process

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Spec is a program to start.
type Spec struct {
	Path string
	Argv []string // with argv[0]
	Env  Environment
	Dir  string // empty for this process's
}

// start tries a program, and then as a shell would, as a script with no #! line.
func (s Spec) start(try func(path string, argv []string) error) error {
	err := try(s.Path, s.Argv)
	if errors.Is(err, syscall.ENOEXEC) {
		err = try("/bin/sh", append([]string{"sh", s.Path}, s.Argv[1:]...))
	}
	if err != nil {
		return &os.PathError{Op: "cannot run", Path: s.Path, Err: err}
	}
	return nil
}

// Exec replaces this process by the program. It returns only if that fails.
func (s Spec) Exec() error {
	return s.start(func(path string, argv []string) error { return syscall.Exec(path, argv, s.Env) })
}

// StatusOf is the exit status that a shell gives for a program that cannot be started.
func StatusOf(err error) int {
	if errors.Is(err, fs.ErrNotExist) {
		return 127
	}
	return 126
}

// Write writes all of the text to a descriptor. Unlike os.Stderr, it survives a broken pipe.
func Write(fd int, text []byte) {
	for len(text) > 0 {
		n, err := syscall.Write(fd, text)
		switch {
		case err == nil:
			text = text[n:]
		case errors.Is(err, syscall.EAGAIN):
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
		case !errors.Is(err, syscall.EINTR):
			return
		}
	}
}

// takeDefaultAction sets Go's handler of a signal aside, and returns a function that puts it back.
func takeDefaultAction(signal syscall.Signal) (restore func()) {
	var action, old [4]uint64 // a zeroed action is SIG_DFL
	swap := func() {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
		action = old
	}
	swap()
	return swap
}

// Die ends this process by a signal, as the tool was ended.
func Die(signal syscall.Signal) {
	takeDefaultAction(signal)                            // Go's own handler would print goroutines for SEGV, ABRT and QUIT
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) // our core would overwrite the tool's
	runtime.LockOSThread()
	_ = syscall.Tgkill(os.Getpid(), syscall.Gettid(), signal)
	os.Exit(128 + int(signal))
}
