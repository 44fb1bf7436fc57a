package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Which toolkit a repair may take a library from.

const forcedSource = "LINKSHIM_CUDA"

func (p *pass) nvccToolkit() *toolchain.Toolkit {
	if !p.isNvcc() {
		return nil
	}
	return p.nvcc.get(func() *toolchain.Toolkit { return toolchain.ToolkitOfNvcc(p.cmd.Tool.Path, toolchain.HostTarget()) })
}

// ownToolkits returns the toolkits that the link itself points to, the strongest pointer first.
func (p *pass) ownToolkits() []*toolchain.Toolkit {
	return p.own.get(func() (toolkits []*toolchain.Toolkit) {
		l := p.link()
		if root := p.options.Toolkit; root != "" {
			return toolchain.Add(nil, toolchain.Named(root, l.Target), forcedSource)
		}
		toolkits = toolchain.Add(nil, p.nvccToolkit(), "this nvcc")
		var dirs []string
		for _, in := range l.Named() {
			if in.Path != "" && toolchain.IsCUDA(in.Name()) && !toolchain.IsDriver(in.Name()) {
				dirs = append(dirs, filepath.Dir(in.Path))
			}
		}
		dirs = append(dirs, l.UserDirs...)
		if include := p.cudaHeaders(); include != "" {
			dirs = append(dirs, filepath.Join(include, "..", "lib"))
		}
		for _, d := range p.dependencies() {
			if d.Library != nil && toolchain.LibraryAt(d.Soname).Name == toolchain.Runtime {
				dirs = append(dirs, filepath.Dir(d.Library.Path))
			}
		}
		for _, dir := range distinct(dirs) {
			if !isSystemPath(filepath.Clean(dir)) || slices.ContainsFunc(l.Named(), func(in *link.Input) bool { return filepath.Dir(in.Path) == dir && toolchain.IsCUDA(in.Name()) }) {
				toolkits = toolchain.Add(toolkits, toolchain.ToolkitNear(dir, l.Target), "the link's own folders")
			}
		}
		return toolkits
	})
}

// otherToolkits returns the toolkits that the environment names, and then those in the usual places.
func (p *pass) otherToolkits() []*toolchain.Toolkit {
	return p.other.get(func() []*toolchain.Toolkit {
		if p.options.Toolkit != "" {
			return nil
		}
		return toolchain.Available(p.cmd.Getenv, p.link().Target)
	})
}

func (p *pass) allToolkits() []*toolchain.Toolkit {
	return slices.Concat(p.ownToolkits(), p.otherToolkits())
}

// toolkits returns those of the link's CUDA major, best first. If the major is anyone's guess
// it returns none, and says so.
func (p *pass) toolkits() ([]*toolchain.Toolkit, *Finding) {
	if p.options.Toolkit != "" {
		return p.ownToolkits(), nil
	}
	made := p.origin()
	if made.clash != "" {
		return nil, &Finding{
			Why: fmt.Sprintf("%s was built with %s and %s, and one runtime cannot serve both", made.witness, made.Release, made.clash),
			Fix: "compile everything with one CUDA major",
		}
	}
	unfit := func(t *toolchain.Toolkit) bool { return !made.Allows(t.Version.Major) }
	own := slices.DeleteFunc(slices.Clone(p.ownToolkits()), unfit)
	if len(own) > 0 {
		made = exactly(own[0].Version.Major, "")
		return append(own[:1:1], slices.DeleteFunc(slices.Concat(own[1:], p.otherToolkits()), unfit)...), nil
	}
	others := slices.DeleteFunc(slices.Clone(p.otherToolkits()), unfit)
	if len(others) == 0 {
		return nil, nil
	}
	first := others[0]
	if rival := toolchain.Rival(others); rival != nil {
		return nil, &Finding{
			Why: fmt.Sprintf("nothing in the link says which CUDA it was compiled for, and there is both %s (%s) and %s (%s)", first, first.Source, rival, rival.Source),
			Fix: "put the right toolkit's library folder on the link line with -L, or set LINKSHIM_CUDA to its root",
		}
	}
	made = exactly(first.Version.Major, "")
	return slices.DeleteFunc(others, unfit), nil
}

// fromToolkit returns the first library that pick finds among the toolkits. If that finds none
// for a reason that the user should know, it says so.
func (p *pass) fromToolkit(pick func(*toolchain.Toolkit) *toolchain.Library) (*toolchain.Library, *Finding) {
	toolkits, problem := p.toolkits()
	for _, t := range toolkits {
		if library := pick(t); library != nil && p.link().Fits(library.Path) {
			if problem = p.distrust(t, library.Path); problem == nil {
				return library, nil
			}
		}
	}
	for _, t := range p.allToolkits() {
		switch made := p.origin(); {
		case pick(t) == nil:
		case problem != nil:
			return nil, problem
		case len(toolkits) == 0 && !made.Allows(t.Version.Major):
			return nil, &Finding{
				Why: fmt.Sprintf("%s was built with %s, and the toolkit at hand is %s", made.witness, made.Release, t),
				Fix: "compile everything with one CUDA major, or set LINKSHIM_CUDA to the root of the matching toolkit",
			}
		}
	}
	return nil, nil
}

// distrust refuses a file that the link does not point to and that someone else could have put there.
func (p *pass) distrust(t *toolchain.Toolkit, path string) *Finding {
	dir := filepath.Dir(path)
	searched := slices.ContainsFunc(p.link().Dirs, func(d string) bool { return fspath.SameFile(d, dir) })
	// Whoever owns the nvcc that the user runs is trusted already.
	anyOwner := t.Source == toolchain.NvccOnPath || slices.Contains(p.ownToolkits(), t)
	trusted := fspath.SelfAndRoot
	if anyOwner {
		trusted = fspath.AnyOwner
	}
	if searched || t.Source == forcedSource || !fspath.OthersCanWrite(path, trusted) {
		return nil
	}
	return &Finding{
		Why: fmt.Sprintf("the link needs %s, but other users can write there, so it is not taken on a guess", path),
		Fix: fmt.Sprintf("name it on the link line, or set LINKSHIM_CUDA=%s if you trust that folder", t.Root),
	}
}

func (p *pass) someToolkitExports(symbol string) bool {
	inToolkit := func(t *toolchain.Toolkit) bool { return p.exporter(t.Libraries, symbol, false) != nil }
	return toolchain.LooksLikeCUDA(symbol) &&
		(slices.ContainsFunc(p.allToolkits(), inToolkit) || p.exporter(p.separateLibraries(), symbol, false) != nil)
}

// exporter returns the library that defines a symbol, in the preferred form if there are two.
func (p *pass) exporter(libraries []toolchain.Library, symbol string, preferStatic bool) *toolchain.Library {
	// The order only saves reading: cublasCreate is looked up in libcublas first.
	name := strings.ToLower(strings.TrimLeft(symbol, "_"))
	rank := func(l toolchain.Library) (rank int) {
		if l.Static != preferStatic {
			rank += 2
		}
		if family := strings.ToLower(l.Name); !strings.HasPrefix(name, family[:min(4, len(family))]) {
			rank++
		}
		return rank
	}
	ordered := slices.Clone(libraries)
	slices.SortStableFunc(ordered, func(a, b toolchain.Library) int { return rank(a) - rank(b) })
	for i := range ordered {
		if p.exports(ordered[i].Path, symbol) {
			return &ordered[i]
		}
	}
	return nil
}

func distinct[T comparable](values []T) (unique []T) {
	seen := make(map[T]bool, len(values))
	for _, value := range values {
		if !seen[value] {
			seen[value], unique = true, append(unique, value)
		}
	}
	return unique
}
