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

// DeviceLink runs nvcc -dlink, or clang's counterpart.
type DeviceLink struct {
	Argv       []string // without -o
	Output     string
	ToolFolder string // where clang is to find nvlink
}

func (w DeviceLink) product() string { return w.Output }

func (w DeviceLink) do(s *Shop) (string, error) {
	argv := slices.Concat(w.Argv, []string{"-o", w.Output})
	step, env := s.shellCommand(argv...), s.env
	if w.ToolFolder != "" {
		step = "PATH=" + s.shellCommand(w.ToolFolder) + `:"$PATH" ` + step
		env = env.With("PATH", w.ToolFolder+":"+env.Get("PATH"))
	}
	return step, s.mustRun("the device link", argv, env, "")
}

// CompileLine makes an object from one line of C.
type CompileLine struct{ Compiler, Source, Output string }

func (w CompileLine) product() string { return w.Output }

func (w CompileLine) do(s *Shop) (string, error) {
	source := strings.TrimSuffix(w.Output, ".o") + ".c"
	step, err := WriteFile{source, w.Source + "\n"}.do(s)
	if err != nil {
		return "", err
	}
	argv := []string{w.Compiler, "-xc", "-O", "-fPIC", "-c", source, "-o", w.Output}
	return step + " && " + s.shellCommand(argv...), s.mustRun("the compile", argv, s.env, "")
}
