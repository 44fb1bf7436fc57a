// Package install_test installs linkshim in each way that it is distributed, outside the checkout.
package install_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

const version = "1.2.3"

// prefix is relative to a sandbox's folder. The space and the quote must survive every step.
const prefix = "user's tools"

// brokenLink needs the objects of prepareLink.
const brokenLink = `g++ main.o kernel.o "$CUDA/lib64/libcudart.so" -static -o app`

var programs = []string{"linkshim", "nvcc-shim", "ld-shim"}

// dist holds the release files, which the tests share. TestMain removes it.
var dist struct {
	once sync.Once
	dir  string
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(dist.dir)
}

// release returns the path of a file that packaging/dist builds.
func release(t *testing.T, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the packages")
	}
	script := filepath.Join(harness.Root(t), "packaging", "dist")
	dist.once.Do(func() {
		dist.dir, dist.err = os.MkdirTemp("", "e2e-dist-")
		if dist.err != nil {
			return
		}
		cmd := exec.Command(script, dist.dir)
		cmd.Env = append(os.Environ(), "LINKSHIM_VERSION="+version)
		if output, err := cmd.CombinedOutput(); err != nil {
			dist.err = fmt.Errorf("packaging/dist: %w\n%s", err, output)
		}
	})
	harness.Check(t, dist.err)
	return filepath.Join(dist.dir, name)
}

// unpackTarball puts a release into the sandbox's folder "unpacked".
func unpackTarball(t *testing.T, s *harness.Sandbox, arch string) {
	t.Helper()
	tarball := release(t, fmt.Sprintf("linkshim-%s-linux-%s.tar.gz", version, arch))
	s.MustRun(t, harness.Plain, `mkdir unpacked; tar -xzf "$1" -C unpacked --strip-components=1`, tarball)
}

// withTarball returns a sandbox with this machine's release unpacked.
func withTarball(t *testing.T) *harness.Sandbox {
	t.Helper()
	s := harness.New(t)
	unpackTarball(t, s, runtime.GOARCH)
	return s
}

func installTarball(t *testing.T, s *harness.Sandbox) harness.Result {
	t.Helper()
	return s.MustRun(t, harness.Plain, `unpacked/install.sh --prefix "$1"`, prefix)
}

func prepareLink(t *testing.T, s *harness.Sandbox) {
	t.Helper()
	s.UseToolkit(t, harness.Toolkit(t, ""))
	s.MustRun(t, harness.Plain, `use main.cpp kernel.cu launch.cuh; nvcc -c kernel.cu; g++ -c main.cpp`)
	if result := s.Run(t, harness.Plain, brokenLink); result.OK() {
		t.Fatalf("the link works with no shim: %s", result)
	}
}

// wantRepairs proves that the programs in bin work, through PATH and as a named shim.
func wantRepairs(t *testing.T, s *harness.Sandbox, bin string) {
	t.Helper()
	prepareLink(t, s)
	s.PrependPath(bin)
	for _, way := range []string{"linkshim run -- ", "ld-shim "} {
		s.Run(t, harness.Plain, "rm -f app; "+way+brokenLink+"; runs ./app").WantRepaired(t)
	}
}
