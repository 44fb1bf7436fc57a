package work

import (
	"os"
	"slices"
	"strings"
)

// WriteFile makes a text file of one line.
type WriteFile struct{ Path, Text string }

func (w WriteFile) product() string { return w.Path }

func (w WriteFile) do(s *Shop) (string, error) {
	step := s.shellCommand("echo", strings.TrimSpace(w.Text)) + " >" + s.shellCommand(w.Path)
	return step, os.WriteFile(w.Path, []byte(w.Text), 0o600)
}

// Symlink gives a file another name.
type Symlink struct{ Path, Target string }

func (w Symlink) product() string { return w.Path }

func (w Symlink) do(s *Shop) (string, error) {
	return s.shellCommand("ln", "-sf", w.Target, w.Path), os.Symlink(w.Target, w.Path)
}

// DeviceLink runs nvcc -dlink.
type DeviceLink struct {
	Argv   []string // without -o
	Output string
}

func (w DeviceLink) product() string { return w.Output }

func (w DeviceLink) do(s *Shop) (string, error) {
	argv := slices.Concat(w.Argv, []string{"-o", w.Output})
	return s.shellCommand(argv...), s.mustRun("the device link", argv, s.env, "")
}
