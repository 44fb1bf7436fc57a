package activate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/userdir"
)

// maxFolders bounds the folders of shims; there is one for each set of tools on PATH.
const maxFolders = 100

// ShimFolder returns the folder of shims for the tools on the environment's PATH, and makes or
// updates it if need be.
func ShimFolder(env process.Environment) (string, error) {
	data, shim, err := dataFolderAndShim()
	if err != nil {
		return "", err
	}
	if strings.Contains(data, ":") {
		return "", fmt.Errorf("%s has a colon in it, so it cannot go on PATH; set XDG_DATA_HOME to another folder", data)
	}
	onPath, resolved := survey(SearchPath(ForTool(env)))
	if resolved != nil {
		bin, err := resolved.build(data, shim)
		if err != nil {
			return "", err
		}
		onPath.mirror["bin/nvcc"] = filepath.Join(bin, programPrefix+"nvcc")
	}
	return onPath.build(data, shim)
}

// build brings the plan's folder up to date, and returns the part of it that goes on PATH.
func (p *plan) build(data, shim string) (string, error) {
	// The key leaves out the program, so that the paths stay the same over an upgrade.
	folder := filepath.Join(data, shimsDir, digest(p.tools, p.siblings))
	stamp := fileVersion(shim) + "-" + digest(p.mirror, p.compilerVersions())
	if err := refresh(data, folder, stamp, []string{programOf(folder)}, func() error { return p.populate(folder, shim) }); err != nil {
		return "", err
	}
	userdir.MarkUsed(programOf(folder))
	return filepath.Join(folder, "bin"), checkRunnable(programOf(folder))
}

func programOf(folder string) string { return filepath.Join(folder, programName) }

func (p *plan) populate(folder, shim string) error {
	userdir.Prune(filepath.Dir(folder), maxFolders-1, programOf)
	for _, dir := range []string{"bin", realDir} {
		if err := os.MkdirAll(filepath.Join(folder, dir), 0o700); err != nil {
			return err
		}
	}
	// Each folder has its own copy. A ccache that is given a shim's full path goes by that
	// file's time, and must not take two compilers, or two releases of one, for the same.
	if err := copyProgram(shim, programOf(folder)); err != nil {
		return err
	}
	links := map[string]string{}
	for name, tool := range p.tools {
		// A hard link, so that realpath neither leaves the folder nor loses the tool's name.
		if err := hardLink(programOf(folder), filepath.Join(folder, "bin", programPrefix+name)); err != nil {
			return err
		}
		links[realDir+"/"+name] = tool
		links["bin/"+name] = programPrefix + name
	}
	for name, program := range p.siblings {
		links["bin/"+name] = program
	}
	maps.Copy(links, p.mirror)
	for path, target := range links {
		if err := renameio.Symlink(target, filepath.Join(folder, path)); err != nil {
			return err
		}
	}
	return nil
}

func hardLink(from, to string) error {
	_ = os.Remove(to + ".new")
	if err := os.Link(from, to+".new"); err != nil {
		return err
	}
	return os.Rename(to+".new", to)
}
