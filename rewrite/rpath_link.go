package rewrite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var rpathLink = Rule{
	Name: "rpath-link",
	Summary: "Tells GNU ld where a shared library's own dependency is. It looks for those on other paths than -L. " +
		"For a driver that is not installed, a private folder gives the stub the driver's name. Nothing is written into the output.",
	Symptoms: []string{"libcudart.so.12, needed by libgpu.so, not found (try using -rpath or -rpath-link)", "libcuda.so.1, needed by libgpu.so, not found"},
	CMake:    "target_link_options(app PRIVATE LINKER:-rpath-link,${CUDAToolkit_LIBRARY_DIR}), or link CUDA::cuda_driver for the driver",
	Make:     "add the -Wl,-rpath-link option to LDFLAGS; for the driver, link -lcuda from the stubs folder",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkRPathLink,
}

func checkRPathLink(p *pass) (findings []Finding) {
	// Once another repair lets the linker get further, it will miss what our model misses.
	foreseen := p.edited && !p.isShared() && p.link().IsBFD()
	if !p.said("-rpath-link") && !foreseen {
		return nil
	}
	for _, d := range p.dependencies() {
		if !p.complainedOf(d.Soname) && (d.Visible || !p.said("-rpath-link") && !toolchain.IsCUDA(toolchain.LibraryAt(d.Soname).Name)) ||
			p.link().FindIn(p.link().RPathLink(), d.Soname) != "" {
			continue
		}
		var path string
		if d.Library != nil {
			path = d.Library.Path
		} else if path = p.installedAs(d.Soname); path == "" {
			continue
		}
		f, dir := repair(fmt.Sprintf("%s needs %s, and the linker does not look there", d.Of.Name, d.Soname)), filepath.Dir(path)
		if filepath.Base(path) != d.Soname || strings.Contains(dir, ":") || p.holdsOtherLibc(dir) {
			alias := p.scratch(d.Soname)
			f.Why = fmt.Sprintf("%s needs %s, and the linker does not take %s for that", d.Of.Name, d.Soname, path)
			f.work, dir = []Work{Symlink{alias, fspath.Resolved(path)}}, filepath.Dir(alias)
		}
		f.edits = []command.Edit{command.Append(command.ForLinker("-rpath-link", dir))}
		findings = append(findings, f)
	}
	return findings
}

// complainedOf finds ld's warning by the parts of it that are never translated.
func (p *pass) complainedOf(soname string) bool {
	for line := range strings.Lines(p.messages) {
		if _, after, found := strings.Cut(line, " "+soname); found && strings.Contains(after, "-rpath-link") && !strings.HasPrefix(after, ".") {
			return true
		}
	}
	return false
}

// installedAs returns a file with that soname from a toolkit or the system, or "". A soname
// holds its own version, so any toolkit will do.
func (p *pass) installedAs(soname string) string {
	if strings.Contains(soname, "/") {
		return ""
	}
	if path := p.link().FindIn(toolchain.LoaderDirs("", p.link().Target), soname); path != "" && !fspath.OthersCanWrite(path, fspath.SelfAndRoot) {
		return path
	}
	var candidates []string
	name := toolchain.LibraryAt(soname).Name
	if toolchain.IsDriver(name) {
		candidates = append(candidates, p.link().FindIn(slices.Concat(p.link().Dirs, p.link().RPathLink()), "lib"+name+".so"))
	}
	for _, t := range p.allToolkits() {
		if library := cmp.Or(t.File(soname), t.Library(name)); library != nil && p.distrust(t, library.Path) == nil {
			candidates = append(candidates, library.Path)
		}
	}
	for _, path := range candidates {
		if o := p.files.Object(path); o != nil && o.Soname == soname && p.link().Fits(path) {
			return path
		}
	}
	return ""
}

// holdsOtherLibc reports whether searching the folder would mix the host's glibc into a sysroot's.
func (p *pass) holdsOtherLibc(dir string) bool {
	libc, there := p.libc(), filepath.Join(dir, "libc.so.6")
	return libc != nil && fspath.Exists(there) && !fspath.SameFile(there, libc.Path)
}

func (p *pass) libc() *link.Unit {
	if units := p.resolved().Where(func(u *link.Unit) bool { return u.Soname == "libc.so.6" }); len(units) > 0 {
		return units[0]
	}
	return nil
}
