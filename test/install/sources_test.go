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
	harness.Toolkit(t, "")
	for _, name := range []string{"GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"} {
		s.Env[name] = strings.TrimSpace(string(harness.Must(exec.Command("go", "env", name).Output())(t)))
	}
	// The origin is made from the working tree, so that the test covers what is not committed yet.
	s.MustRun(t, harness.Plain, `
		git init -q origin
		git -C origin --work-tree="$1" add --all
		git -C origin -c user.name=test -c user.email=test@example.com commit -qm snapshot
		git clone -q "file://$PWD/origin" clone
		clone/install.sh --prefix "$2"
		test -z "$(git -C clone status --porcelain --ignored)"
		rm -rf origin clone`, harness.Root(t), prefix)
	wantRepairs(t, s, s.Path(prefix+"/bin"))
	s.MustRun(t, harness.Plain, `has "$1/CHANGELOG.md" "^## $(linkshim --version | cut -d" " -f3)"`, harness.Root(t))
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
			harness.Need(t, arch.rpm+"-linux-gnu-gcc")
			s := harness.New(t)
			unpackTarball(t, s, arch.name)
			deb := release(t, debName(arch.name))
			rpm := release(t, fmt.Sprintf("linkshim-%s-1.%s.rpm", version, arch.rpm))
			s.MustRun(t, harness.Plain, `dpkg-deb --extract "$1" root; cd "$(dirname "$1")"; sha256sum -c SHA256SUMS`, deb)

			contents := []string{"/usr/share/doc/linkshim/README.md", "/completions/linkshim", "/_linkshim", "/linkshim.fish"}
			for _, root := range []string{"unpacked", "root/usr/share/doc/linkshim"} {
				s.MustRun(t, harness.Plain, `for module in spf13/cobra rs/zerolog golang.org/x/sys 'standard library'; do
					has "$1" "$module"; done
					has "$1" 'Apache License'; lacks "$1" linkshim/linkshim`, root+"/THIRD-PARTY-NOTICES")
			}
			s.MustRun(t, harness.Plain, `dpkg-deb --field "$1" >control; has control "^Version: $2$"
				lacks control '^License'`, deb, version)
			for _, program := range programs {
				wantStatic(t, s.Path("unpacked/bin/"+program), arch.machine)
				wantStatic(t, s.Path("root/usr/bin/"+program), arch.machine)
				contents = append(contents, "/usr/bin/"+program)
			}
			contents = append(contents, "/usr/lib/linkshim/hook.so")
			wantHook(t, s.Path("unpacked/lib/linkshim/hook.so"), arch.machine)
			wantHook(t, s.Path("root/usr/lib/linkshim/hook.so"), arch.machine)
			wantText(t, s.MustRun(t, harness.Plain, `dpkg-deb --contents "$1"`, deb), contents...)
			wantText(t, s.MustRun(t, harness.Plain, `rpm --query --list --package "$1"`, rpm), contents...)
		})
	}
}

func wantHook(t *testing.T, path string, machine elf.Machine) {
	t.Helper()
	file := harness.Must(elf.Open(path))(t)
	defer file.Close()
	needed := harness.Must(file.ImportedLibraries())(t)
	if mode := harness.Must(os.Stat(path))(t).Mode(); file.Machine != machine || mode != 0o755 || len(needed) > 0 {
		t.Errorf("%s: %v, %v, needs %q; want a library for %v that all may read and that needs nothing",
			path, file.Machine, mode, needed, machine)
	}
}

// The emulator runs the arm64 hook in an arm64 program. A script takes the shim's place, since an
// emulated program cannot start another.
func TestArm64HookHandsOver(t *testing.T) {
	harness.Need(t, "aarch64-linux-gnu-gcc", "qemu-aarch64-static")
	s := harness.New(t)
	unpackTarball(t, s, "arm64")
	s.Run(t, harness.Plain, `echo 'int puts(const char*); int main(void) { puts("the tool"); }' | aarch64-linux-gnu-gcc -xc - -o gcc
		printf '#!/bin/sh\necho "the shim: $*"\n' >unpacked/bin/nvcc-shim
		emulate() { qemu-aarch64-static -L /usr/aarch64-linux-gnu -E LD_PRELOAD="$PWD/unpacked/lib/linkshim/hook.so" "$@"; }
		emulate ./gcc -c a.c; emulate ./gcc a.o`).Want(t, 0, `^the tool\n(?s:.*)the shim: \S+ ./gcc ./gcc a.o\n$`)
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

func TestVersionIsTheChangelogs(t *testing.T) {
	s := harness.New(t)
	s.Run(t, harness.Plain, `mkdir packaging; cp "$1/packaging/version" packaging
		printf '# Changelog\r\n\r\n## 2.3.4 (soon)\r\n## 2.3.3\r\n' >CHANGELOG.md
		packaging/version`, harness.Root(t)).Want(t, 0, `^2\.3\.4\n$`)
	s.Run(t, harness.Plain, `"$1/packaging/version"`, harness.Root(t)).Want(t, 0, `^(0\.[1-9]|[1-9]\d*\.)\d*\.\d+\n$`)
}
