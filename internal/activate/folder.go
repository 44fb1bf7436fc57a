package activate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/google/renameio/v2"

	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
	"github.com/linkshim/linkshim/internal/userdir"
)

// maxFolders bounds the folders of shims; there is one for each set of tools on PATH.
const maxFolders = 100

// Folder is the shims for one set of tools.
type Folder struct {
	Path string
	data string
}

// Bin is the folder that goes on PATH.
func (f *Folder) Bin() string { return filepath.Join(f.Path, "bin") }

// ShimFor returns a shim that can be put in front of a tool that is named by its path. It is
// empty for a bare name, which finds a shim on PATH, and for other programs.
func (f *Folder) ShimFor(word string) string {
	if !strings.Contains(word, "/") || !IsShimmed(filepath.Base(word)) {
		return ""
	}
	return filepath.Join(f.Path, programName)
}

// Hook is the CMake file that puts the shim in front of every link.
func (f *Folder) Hook() string { return filepath.Join(f.data, hookName) }

// Prepare returns the folder for the tools on the environment's PATH, and makes or updates it
// if need be. The shims are copied from beside this program.
func Prepare(env process.Environment) (*Folder, error) {
	data, err := userdir.Data.Ensure()
	if err != nil {
		return nil, fmt.Errorf("there is no place for the shims: %w", err)
	}
	if strings.Contains(data, ":") {
		return nil, fmt.Errorf("%s has a colon in it, so it cannot go on PATH; set XDG_DATA_HOME to another folder", data)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	programs := filepath.Dir(self)
	version, err := fileVersion(filepath.Join(programs, NvccShim))
	if err != nil {
		return nil, fmt.Errorf("%s must be installed beside linkshim: %w", NvccShim, err)
	}
	err = refresh(data, data, version, func() error { return installLauncher(self, data) })
	build := func(p plan) *Folder {
		// The key leaves out the program, so that the paths stay the same over an upgrade.
		f := &Folder{Path: filepath.Join(data, "shims", digest(p.tools, p.siblings)), data: data}
		if err == nil {
			err = refresh(data, f.Path, version+"-"+digest(p.mirror, p.compilerVersions()), func() error { return f.populate(programs, p) })
		}
		return f
	}
	p, resolved := survey(SearchPath(ForTool(env)))
	if resolved != nil {
		p.mirror["bin/nvcc"] = filepath.Join(build(*resolved).Bin(), programPrefix+"nvcc")
	}
	f := build(p)
	if err == nil && !toolchain.IsExecutable(filepath.Join(data, "bin", NvccShim)) {
		err = fmt.Errorf("programs in %s cannot be run; set XDG_DATA_HOME to a folder where they can", data)
	}
	return f, err
}

func fileVersion(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano()), nil
}

func digest(lists ...map[string]string) string {
	sum := xxhash.New()
	for _, links := range lists {
		for _, name := range slices.Sorted(maps.Keys(links)) {
			_, _ = sum.WriteString(name + "\x00" + links[name] + "\x00")
		}
	}
	return fmt.Sprintf("%0*x", keyLength, sum.Sum64())
}

// refresh brings a folder up to a stamp. Each file is replaced in one step, so builds can go on
// meanwhile; and the stamp comes last, so that work that was cut short is done again.
func refresh(data, dir, stamp string, fill func() error) error {
	current := func() bool { found, _ := os.Readlink(filepath.Join(dir, ".stamp")); return found == stamp }
	if current() {
		return nil
	}
	lock, err := os.Open(data)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if _ = userdir.Lock(lock); current() {
		return nil
	}
	if err := fill(); err != nil {
		return err
	}
	return renameio.Symlink(stamp, filepath.Join(dir, ".stamp"))
}

func (f *Folder) populate(programs string, p plan) error {
	userdir.Prune(filepath.Dir(f.Path), maxFolders-1)
	for _, dir := range []string{"bin", realDir, linkersDir} {
		if err := os.MkdirAll(filepath.Join(f.Path, dir), 0o700); err != nil {
			return err
		}
	}
	// Each folder has its own copy. A ccache that is given a shim's full path goes by that
	// file's time, and must not take two compilers, or two releases of one, for the same.
	program := filepath.Join(f.Path, programName)
	if err := copyProgram(filepath.Join(programs, NvccShim), program); err != nil {
		return err
	}
	if err := renameio.WriteFile(filepath.Join(f.Path, runnerName), []byte(runnerScript), 0o600); err != nil {
		return err
	}
	// A compiler can have an ld where PATH has none.
	links := map[string]string{linkersDir + "/ld": "../" + programName}
	for name, tool := range p.tools {
		// A hard link, so that realpath neither leaves the folder nor loses the tool's name.
		if err := hardLink(program, filepath.Join(f.Bin(), programPrefix+name)); err != nil {
			return err
		}
		links[realDir+"/"+name], links["bin/"+name] = tool, programPrefix+name
		if strings.HasPrefix(name, "ld") {
			links[linkersDir+"/"+name] = "../" + programName
		}
	}
	for name, program := range p.siblings {
		links["bin/"+name] = program
	}
	maps.Copy(links, p.mirror)
	for path, target := range links {
		if err := renameio.Symlink(target, filepath.Join(f.Path, path)); err != nil {
			return err
		}
	}
	return nil
}

func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return renameio.WriteFile(to, program, 0o700, renameio.WithTempDir(filepath.Dir(to)))
}

func hardLink(from, to string) error {
	_ = os.Remove(to + ".new")
	if err := os.Link(from, to+".new"); err != nil {
		return err
	}
	return os.Rename(to+".new", to)
}
