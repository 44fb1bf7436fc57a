// Package harness runs linkshim's programs against real toolchains, for end-to-end tests.
//
// A test package calls [Main] from its TestMain, says what it needs with [Need], [Toolchain] and
// [Toolkit], and runs shell snippets in a [Sandbox]. docs/tests.md lists the variables that it reads.
package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// scratch holds what the tests of one package share.
var scratch string

// Main runs a package's tests and removes the programs that were built for them.
func Main(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "e2e-programs-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	if err := os.RemoveAll(scratch); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

// Root returns the repository's root.
func Root(t testing.TB) string {
	t.Helper()
	return Must(findRoot())(t)
}

// Bin returns the folder that holds linkshim, nvcc-shim and ld-shim. They are built on first use,
// unless LINKSHIM_TEST_BIN names a folder of prebuilt ones.
func Bin(t testing.TB) string {
	t.Helper()
	skipIfShort(t, "the built programs")
	return Must(buildPrograms())(t)
}

// Must turns a call's error into a test failure: Must(os.ReadFile(name))(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The search starts from the working folder, since a compiled test may run far from where it was built.
var findRoot = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "test", "toolchains")); err == nil {
			return dir, watchSources(dir)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", errors.New("the tests must run from inside linkshim's repository")
		}
		dir = parent
	}
})

// watchSources reads every source folder. go test caches a result until something that the test
// process itself opened changes, and it does not see what child processes compile or source.
func watchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || (path != root && entry.IsDir() && entry.Name()[0] == '.') {
			return filepath.SkipDir
		}
		return nil
	})
}

var buildPrograms = sync.OnceValues(func() (string, error) {
	if prebuilt := os.Getenv("LINKSHIM_TEST_BIN"); prebuilt != "" {
		return filepath.Abs(prebuilt)
	}
	if scratch == "" {
		return "", errors.New("the package's TestMain must call harness.Main")
	}
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	// From a folder that others cannot enter, activation by root would keep a copy of the hook.
	if err := os.Chmod(scratch, 0o755); err != nil {
		return "", err
	}
	if output, err := exec.Command(filepath.Join(root, "packaging", "build"), scratch).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the programs: %w\n%s", err, output)
	}
	return filepath.Join(scratch, "bin"), nil
})
