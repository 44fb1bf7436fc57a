package activate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// plan is what a folder should hold: for each path in it, the target of a symbolic link.
type plan struct {
	tools, mirror map[string]string
	siblings      map[string]string // programs that builds look for beside a compiler or cmake
}

// survey plans the folder for a search path. If nvcc is reached through a symbolic link, as
// /usr/local/cuda is, it also plans the folder that realpath must lead to.
func survey(searchPath string) (p plan, resolved *plan) {
	p = plan{siblings: map[string]string{}, tools: map[string]string{}, mirror: map[string]string{}}
	seen := map[[2]uint64]bool{}
	// What a relative entry means depends on where a command runs, so its names get no shim.
	unsettled := map[string]bool{}
	for _, dir := range filepath.SplitList(searchPath) {
		var stat syscall.Stat_t
		if syscall.Stat(cmp.Or(dir, "."), &stat) != nil || seen[[2]uint64{stat.Dev, stat.Ino}] {
			continue
		}
		seen[[2]uint64{stat.Dev, stat.Ino}] = filepath.IsAbs(dir)
		for _, name := range toolchain.Names(cmp.Or(dir, ".")) {
			list := p.tools
			if isSibling(name) {
				list = p.siblings
			} else if !IsShimmed(name) {
				continue
			}
			if path := toolchain.InDir(dir, name); list[name] == "" && !unsettled[name] && toolchain.IsExecutable(path) && linkKind(path) != shimLink {
				if unsettled[name] = !filepath.IsAbs(dir); !unsettled[name] {
					list[name] = path
				}
			}
		}
	}
	nvcc, err := search("nvcc", searchPath, nil)
	if err != nil || p.tools["nvcc"] == "" {
		return p, nil
	}
	p.mirrorToolkit(nvcc.Compiler, searchPath)
	if path := toolchain.Resolved(nvcc.Compiler); path != filepath.Clean(nvcc.Compiler) && filepath.Base(path) == "nvcc" && nvcc.Path == nvcc.Compiler {
		resolved = &plan{tools: map[string]string{"nvcc": path}, mirror: map[string]string{}}
		resolved.mirrorToolkit(path, filepath.Dir(path))
	}
	return p, resolved
}

func (p *plan) compilerVersions() map[string]string {
	versions := map[string]string{}
	for name, path := range p.tools {
		if grammar := command.GrammarOf(name); grammar == command.GCC || grammar == command.Nvcc {
			versions[name], _ = fileVersion(path)
		}
	}
	return versions
}

// mirrorToolkit makes the folder look like the toolkit, for builds that go two up from nvcc.
func (p *plan) mirrorToolkit(nvcc, searchPath string) {
	root := filepath.Dir(filepath.Dir(nvcc))
	p.mirror[toolkitLink] = root
	for _, name := range toolchain.Names(root) {
		if name != "bin" && !strings.HasPrefix(name, ".") {
			p.mirror[name] = filepath.Join(root, name)
		}
	}
	// The root may be /usr or a conda prefix. Only the toolkit's programs are linked, and only
	// where that does not change what their names mean on PATH.
	for _, name := range toolchain.Names(filepath.Join(root, "bin")) {
		if path := filepath.Join(root, "bin", name); isToolkitProgram(name) && p.tools[name] == "" {
			if first := toolchain.OnPath(name, searchPath); !toolchain.IsExecutable(path) || len(first) > 0 && toolchain.SameFile(first[0], path) {
				p.mirror["bin/"+name] = path
			}
		}
	}
}

func isSibling(name string) bool {
	switch name[strings.LastIndexByte(name, '-')+1:] {
	case "ar", "ranlib", "nm", "strip", "objcopy", "objdump", "ctest", "cpack":
		return true
	}
	return false
}

func isToolkitProgram(name string) bool {
	return slices.Contains([]string{
		"__nvcc_device_query", "bin2c", "cicc", "compute-sanitizer", "crt", "cu++filt", "cuda-gdb", "cuda-memcheck", "cudafe++", "cuobjdump",
		"fatbinary", "ncu", "nsys", "nvcc.profile", "nvdisasm", "nvlink", "nvprof", "nvprune", "ptxas", "tileiras",
	}, name)
}
