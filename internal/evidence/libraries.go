package evidence

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Libraries tells where the libraries are that a link names or needs.
type Libraries struct {
	e        *Command
	separate lazy[[]toolchain.Library]
}

// NotFound returns the libraries that do not exist, if the linker agrees about one of them. The
// driver's come last, so that the stubs folder does too.
func (l *Libraries) NotFound() []*link.Input {
	absent := lists.Filter(l.e.Link().Named(), func(in *link.Input) bool { return !in.Source && in.Kind == objfile.Absent })
	linkerAgrees := slices.ContainsFunc(absent, func(in *link.Input) bool { return l.e.Messages.Has(in.Arg.Value()) })
	if !linkerAgrees {
		return nil
	}
	isDriver := func(in *link.Input) bool { return toolchain.IsDriver(in.Name()) }
	return append(lists.Without(absent, isDriver), lists.Filter(absent, isDriver)...)
}

// Locate returns the file that a CUDA library which was not found should mean.
func (l *Libraries) Locate(in *link.Input) (*toolchain.Library, *Obstacle) {
	versioned := l.versionedOnly(in)
	if versioned != nil && !in.Static {
		return versioned, nil
	}
	library, obstacle := l.e.Toolkits.Pick(func(t *toolchain.Toolkit) *toolchain.Library { return counterpart(t, in) })
	if versioned != nil && (library == nil || !library.Static) {
		return versioned, nil
	}
	return library, obstacle
}

// counterpart returns a toolkit's file for a library that was not found.
func counterpart(t *toolchain.Toolkit, in *link.Input) *toolchain.Library {
	if in.SearchName == "" {
		// A full path names its toolkit, so only a slip within that one is ours to mend.
		if strings.HasPrefix(in.Path, t.Root+"/") || toolchain.IsDriver(in.Name()) {
			return t.File(filepath.Base(in.Path))
		}
		return nil
	}
	if file, isExact := strings.CutPrefix(in.SearchName, ":"); isExact {
		return t.File(file)
	}
	if static := t.Library(in.SearchName + "_static"); in.Static && static != nil {
		return static
	}
	return t.Library(in.SearchName)
}

// versionedOnly returns libname.so.N from the search path, if there is just one N.
func (l *Libraries) versionedOnly(in *link.Input) *toolchain.Library {
	model := l.e.Link()
	dirs := model.UserDirs
	// In the system's folders, any other library may be an old toolkit's leftover.
	if toolchain.IsDriver(in.SearchName) || toolchain.IsSeparate(in.SearchName) {
		dirs = model.Dirs
	}
	for _, dir := range dirs {
		found := lists.Filter(toolchain.LibrariesIn(dir), func(library toolchain.Library) bool {
			return library.Name == in.SearchName && library.Version != "" && model.Fits(library.Path) && l.fitsOrigin(library.Path)
		})
		isFirst := func(library toolchain.Library) bool { return fspath.SameFile(library.Path, found[0].Path) }
		if len(found) > 0 && lists.All(found, isFirst) {
			return &found[0]
		}
	}
	return nil
}

func (l *Libraries) fitsOrigin(path string) bool {
	library := toolchain.LibraryAt(path)
	return library.Name != toolchain.Runtime || l.e.Toolkits.Origin().Allows(dotted.Parse(library.Version).Major())
}

// Namesake returns the input that is the same library as -lname, in any form or version, or nil.
func (l *Libraries) Namesake(name string) *link.Input {
	in, _ := lists.Find(l.e.Link().Inputs, func(in *link.Input) bool { return toolchain.Family(in.Name()) == toolchain.Family(name) })
	return in
}

// LinkedRuntime returns the CUDA runtime on the line and its major, or nil if either is unknown.
func (l *Libraries) LinkedRuntime() (*link.Input, int) {
	runtime := l.Namesake(toolchain.Runtime)
	if runtime == nil || runtime.Path == "" {
		return nil, 0
	}
	var version dotted.Version
	if o := l.e.Files.Imports(runtime.Path); o != nil {
		version = VersionInSoname(o.Soname)
	} else if toolkit := toolchain.ToolkitNear(filepath.Dir(runtime.Path), l.e.Link().Target); toolkit != nil {
		version = toolkit.Version
	}
	if !version.IsKnown() {
		return nil, 0
	}
	return runtime, version.Major()
}

// WithSoname returns a file with that soname from a toolkit or the system, or "". A soname holds
// its own version, so any toolkit will do.
func (l *Libraries) WithSoname(soname string) string {
	if strings.Contains(soname, "/") {
		return ""
	}
	model := l.e.Link()
	if path := model.FindIn(toolchain.LoaderDirs("", model.Target), soname); path != "" && !fspath.OthersCanWrite(path, fspath.SelfAndRoot) {
		return path
	}
	var candidates []string
	name := toolchain.LibraryAt(soname).Name
	if toolchain.IsDriver(name) { // a stub has the soname, and no file of that name
		candidates = append(candidates, model.FindIn(slices.Concat(model.Dirs, model.RPathLink()), "lib"+name+".so"))
	}
	candidates = append(candidates, l.e.Toolkits.TrustedFiles(func(t *toolchain.Toolkit) *toolchain.Library {
		return cmp.Or(t.File(soname), t.Library(name))
	})...)
	path, _ := lists.Find(candidates, func(path string) bool {
		o := l.e.Files.Object(path)
		return o != nil && o.Soname == soname && model.Fits(path)
	})
	return path
}

// separateLibraries returns cuDNN, NCCL and their like, which are installed apart from a toolkit.
func (l *Libraries) separateLibraries() []toolchain.Library {
	return l.separate.get(func() (libraries []toolchain.Library) {
		dirs := slices.Clone(l.e.Link().Dirs)
		for _, name := range []string{"CUDNN_ROOT", "CUDNN_PATH", "CUDNN_HOME", "NCCL_ROOT", "NCCL_HOME"} {
			for _, sub := range []string{"/lib", "/lib64"} {
				if root := l.e.Getenv(name); root != "" && !fspath.OthersCanWrite(root+sub+"/.", fspath.SelfAndRoot) {
					dirs = append(dirs, root+sub)
				}
			}
		}
		for _, dir := range lists.Distinct(lists.Map(dirs, fspath.Resolved)) {
			libraries = append(libraries, toolchain.LibrariesIn(dir)...)
		}
		return lists.Filter(libraries, func(library toolchain.Library) bool {
			return (toolchain.IsSeparate(library.Name) || toolchain.IsDriver(library.Name)) && l.e.Link().Fits(library.Path)
		})
	})
}
