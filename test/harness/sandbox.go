package harness

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// commandLimit ends a command that hangs, such as two wrappers that call each other.
const commandLimit = 5 * time.Minute

// Mode is how much of linkshim a command sees.
type Mode int

const (
	// Plain is a machine without linkshim.
	Plain Mode = iota
	// Installed has the three programs on PATH, and nothing activated.
	Installed
	// Activated is Installed, with the command under "linkshim run --".
	Activated
	// OnPath is Installed, with the folder of shims first on PATH.
	OnPath
)

// Sandbox is a working folder with a home, a temporary folder and an environment of its own.
type Sandbox struct {
	// Dir is where commands run.
	Dir string
	// Env is the whole environment of commands. Tests may change it.
	Env map[string]string

	root string
}

// New returns an empty sandbox that lasts as long as the test, or for good if LINKSHIM_TEST_KEEP is set.
func New(t testing.TB) *Sandbox {
	t.Helper()
	// Not t.TempDir, whose name holds the test's: it would match patterns meant for tools' messages.
	root := Must(filepath.EvalSymlinks(Must(os.MkdirTemp("", "e2e-"))(t)))(t)
	t.Cleanup(func() {
		if os.Getenv("LINKSHIM_TEST_KEEP") != "" {
			t.Logf("kept %s", root)
			return
		}
		Check(t, os.RemoveAll(root))
	})
	s := &Sandbox{Dir: filepath.Join(root, "work"), Env: inheritedEnv(t), root: root}
	Check(t, os.Chmod(root, 0o755))
	Check(t, os.Mkdir(s.Dir, 0o755))
	for name, folder := range map[string]string{
		"HOME": "home", "TMPDIR": "tmp",
		"XDG_CACHE_HOME": "cache", "XDG_CONFIG_HOME": "config", "XDG_DATA_HOME": "data", "XDG_STATE_HOME": "state",
	} {
		s.Env[name] = filepath.Join(root, folder)
		Check(t, os.Mkdir(s.Env[name], 0o700))
	}
	return s
}

// inheritedEnv names what it takes from outside, since CC, MAKEFLAGS or CUDA_HOME would change the builds.
func inheritedEnv(t testing.TB) map[string]string {
	t.Helper()
	// The developer's own shell may have linkshim activated.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return strings.Contains(dir, "/linkshim/")
	})
	env := map[string]string{
		"PATH":   strings.Join(path, ":"),
		"LC_ALL": "C",
		"CASES":  filepath.Join(Root(t), "test", "cases"),
	}
	if cache, err := os.UserCacheDir(); err == nil {
		env["CASE_TOOLCHAINS"] = filepath.Join(cache, "linkshim-toolchains")
		env["GOCACHE"] = filepath.Join(cache, "go-build")
	}
	for _, name := range []string{"CASE_TOOLCHAINS", "GOCACHE", "REQUIRE_GPU", "CUDA_VISIBLE_DEVICES"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

// UseToolkit puts a toolkit's bin folder first on PATH, and sets CUDA to its root and CUDA_MAJOR to
// its major version.
func (s *Sandbox) UseToolkit(t testing.TB, root string) {
	t.Helper()
	s.Env["CUDA"] = root
	s.Env["CUDA_MAJOR"], _, _ = strings.Cut(releaseOf(t, root), ".")
	s.PrependPath(filepath.Join(root, "bin"))
}

// PrependPath puts a folder first on PATH.
func (s *Sandbox) PrependPath(dir string) {
	s.Env["PATH"] = dir + ":" + s.Env["PATH"]
}

// Path returns the full path of a file in the working folder.
func (s *Sandbox) Path(name string) string {
	return filepath.Join(s.Dir, name)
}

// Read returns the content of a file in the working folder.
func (s *Sandbox) Read(t testing.TB, name string) string {
	t.Helper()
	return string(Must(os.ReadFile(s.Path(name)))(t))
}

// Write creates a file in the working folder, and the folders above it.
func (s *Sandbox) Write(t testing.TB, name, content string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(s.Path(name)), 0o755))
	Check(t, os.WriteFile(s.Path(name), []byte(content), 0o644))
}

// Command returns a bash snippet that is ready to start, for tests that handle the process themselves.
// The snippet stops at its first error, has args as $1..., and can use the functions of cases/lib.sh.
// It leads a session of its own, whose process group is killed if it outlasts the limit or the test.
func (s *Sandbox) Command(t testing.TB, mode Mode, script string, args ...string) *exec.Cmd {
	t.Helper()
	env := maps.Clone(s.Env)
	if mode == OnPath {
		script = `PATH=$(linkshim path):$PATH; ` + script
	}
	argv := append([]string{"bash", "-ec", `. "$CASES/lib.sh"; ` + script, "bash"}, args...)
	if mode != Plain {
		env["PATH"] = Bin(t) + ":" + env["PATH"]
	}
	if mode == Activated {
		argv = append([]string{filepath.Join(Bin(t), "linkshim"), "run", "--"}, argv...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), commandLimit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = s.Dir
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Run runs a snippet as [Sandbox.Command] describes, with no standard input.
func (s *Sandbox) Run(t testing.TB, mode Mode, script string, args ...string) Result {
	t.Helper()
	// A file and not a pipe, so that a process left behind cannot hold the test up.
	log := Must(os.CreateTemp(s.root, "output-"))(t)
	cmd := s.Command(t, mode, script, args...)
	cmd.Stdout, cmd.Stderr = log, log
	err := cmd.Run()
	Check(t, log.Close())
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Check(t, err)
	}
	return Result{Output: string(Must(os.ReadFile(log.Name()))(t)), State: cmd.ProcessState}
}

// MustRun is [Sandbox.Run], and ends the test if the snippet fails.
func (s *Sandbox) MustRun(t testing.TB, mode Mode, script string, args ...string) Result {
	t.Helper()
	result := s.Run(t, mode, script, args...)
	if !result.OK() {
		t.Fatalf("%s\nfailed: %s", strings.Join(append([]string{script}, args...), " "), result)
	}
	return result
}
