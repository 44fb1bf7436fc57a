package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// defaultRelease is the toolkit of every test that does not depend on one release's behaviour.
const defaultRelease = "12.9"

// Skip skips the test with a reason, or fails it when LINKSHIM_TEST_NO_SKIP=1.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("LINKSHIM_TEST_NO_SKIP") == "1" {
		t.Fatalf("%s (LINKSHIM_TEST_NO_SKIP=1 allows no skips)", reason)
	}
	t.Skip(reason)
}

// skipIfShort keeps go test -short to the tests that are quick, and that download nothing.
func skipIfShort(t testing.TB, need string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short leaves out the tests that need %s", need)
	}
}

// Need skips the test unless every tool is on PATH, or exists if it is a full path.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			Skip(t, "needs %s, which is not installed", tool)
		}
	}
}

// NeedAbsent skips the test if the loader knows one of the libraries, such as the driver's
// libcuda.so.1. A link that misses it elsewhere would work on this machine.
func NeedAbsent(t testing.TB, libraries ...string) {
	t.Helper()
	for _, library := range libraries {
		if bytes.Contains(Must(systemLibraries())(t), []byte("\t"+library)) {
			Skip(t, "needs a machine with no %s among the system's libraries", library)
		}
	}
}

var systemLibraries = sync.OnceValues(exec.Command("sh", "-c", "PATH=$PATH:/sbin ldconfig -p").Output)

// installs maps a toolchain's name to its one attempt, so that a failing download is not repeated.
var installs sync.Map

// Toolchain returns the root of a toolchain that test/toolchains names, and installs it if need be.
// It skips the test if that fails.
func Toolchain(t testing.TB, name string) string {
	t.Helper()
	skipIfShort(t, "a toolchain")
	installer := filepath.Join(Root(t), "test", "toolchains")
	install, _ := installs.LoadOrStore(name, sync.OnceValues(func() (string, error) {
		output, err := exec.Command(installer, name).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
		}
		return strings.TrimSpace(string(output)), err
	}))
	root, err := install.(func() (string, error))()
	if err != nil {
		Skip(t, "needs the toolchain %s: %v", name, err)
	}
	return root
}

// Toolkit returns the root of a CUDA toolkit of a release such as "12.1", or of any if release is "".
// CASE_CUDA names the one to use whenever it fits.
func Toolkit(t testing.TB, release string) string {
	t.Helper()
	skipIfShort(t, "a toolkit")
	if own := os.Getenv("CASE_CUDA"); own != "" && (release == "" || release == releaseOf(t, own)) {
		return own
	}
	if release == "" {
		release = defaultRelease
	}
	return Toolchain(t, "cuda"+release)
}

var releasePattern = regexp.MustCompile(`release (\d+\.\d+)`)

func releaseOf(t testing.TB, toolkit string) string {
	t.Helper()
	version := Must(exec.Command(filepath.Join(toolkit, "bin", "nvcc"), "--version").Output())(t)
	match := releasePattern.FindSubmatch(version)
	if match == nil {
		t.Fatalf("the nvcc of %s names no release:\n%s", toolkit, version)
	}
	return string(match[1])
}
