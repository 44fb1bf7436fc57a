package install_test

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func wantText(t *testing.T, result harness.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.Output, text) {
			t.Errorf("the output lacks %q: %s", text, result)
		}
	}
}

func debName(arch string) string {
	return fmt.Sprintf("linkshim_%s_%s.deb", version, arch)
}

func TestInstallFromDeb(t *testing.T) {
	harness.Need(t, "dpkg-deb")
	s := harness.New(t)
	s.MustRun(t, harness.Plain, `dpkg-deb --extract "$1" root`, release(t, debName(runtime.GOARCH)))
	wantRepairs(t, s, s.Path("root/usr/bin"))
	wantText(t, s.MustRun(t, harness.Plain, `linkshim --version`), version)
}

func TestInstallFromTarballWithoutGo(t *testing.T) {
	s := withTarball(t)
	s.MustRun(t, harness.Plain, `
		mkdir basics
		for tool in cat chmod cp dirname mkdir mktemp mv rm sed uname; do ln -s "$(command -v "$tool")" basics; done
		PATH=$PWD/basics unpacked/install.sh --prefix "$1"
		rm -r unpacked`, prefix)
	wantRepairs(t, s, s.Path(prefix+"/bin"))
}

func TestInstallFromGitURL(t *testing.T) {
	harness.Need(t, "git", "go")
	s := harness.New(t)
	for _, name := range []string{"GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"} {
		s.Env[name] = strings.TrimSpace(string(harness.Must(exec.Command("go", "env", name).Output())(t)))
	}
	// The origin is made from the working tree, so that the test covers what is not committed yet.
	s.MustRun(t, harness.Plain, `
		git init -q origin
		git -C origin --work-tree="$1" add --all
		git -C origin -c user.name=test -c user.email=test@example.com commit -qm snapshot
		git -C origin tag v4.5.6
		git clone -q "file://$PWD/origin" clone
		clone/install.sh --prefix "$2"
		test -z "$(git -C clone status --porcelain --ignored)"
		rm -rf origin clone`, harness.Root(t), prefix)
	wantRepairs(t, s, s.Path(prefix+"/bin"))
	wantText(t, s.MustRun(t, harness.Plain, `linkshim --version`), "4.5.6")
}

func TestReleaseFiles(t *testing.T) {
	harness.Need(t, "dpkg-deb", "rpm")
	for _, arch := range []struct {
		name, rpm string
		machine   elf.Machine
	}{
		{"amd64", "x86_64", elf.EM_X86_64},
		{"arm64", "aarch64", elf.EM_AARCH64},
	} {
		t.Run(arch.name, func(t *testing.T) {
			s := harness.New(t)
			unpackTarball(t, s, arch.name)
			deb := release(t, debName(arch.name))
			rpm := release(t, fmt.Sprintf("linkshim-%s-1.%s.rpm", version, arch.rpm))
			s.MustRun(t, harness.Plain, `dpkg-deb --extract "$1" root; cd "$(dirname "$1")"; sha256sum -c SHA256SUMS`, deb)

			contents := []string{"/usr/share/doc/linkshim/README.md", "/completions/linkshim", "/_linkshim", "/linkshim.fish"}
			for _, program := range programs {
				wantStatic(t, s.Path("unpacked/bin/"+program), arch.machine)
				wantStatic(t, s.Path("root/usr/bin/"+program), arch.machine)
				contents = append(contents, "/usr/bin/"+program)
			}
			wantText(t, s.MustRun(t, harness.Plain, `dpkg-deb --contents "$1"`, deb), contents...)
			wantText(t, s.MustRun(t, harness.Plain, `rpm --query --list --package "$1"`, rpm), contents...)
		})
	}
}

func wantStatic(t *testing.T, path string, machine elf.Machine) {
	t.Helper()
	file := harness.Must(elf.Open(path))(t)
	defer file.Close()
	dynamic := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	mode := harness.Must(os.Stat(path))(t).Mode()
	if dynamic || file.Machine != machine || mode != 0o755 {
		t.Errorf("%s: dynamic %t, %v, %v; want a static program for %v that all may run",
			filepath.Base(path), dynamic, file.Machine, mode, machine)
	}
}
