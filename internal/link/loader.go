package link

import (
	"cmp"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Loader models where glibc's loader finds libraries.
type Loader struct {
	Files       *objfile.Cache
	LibraryPath string // LD_LIBRARY_PATH
	// Cached returns the paths that ld.so.cache has for a name.
	Cached func(name string) []string
	// Loaded is what the process holds already. A needed name that one of these bears means that one.
	Loaded []*objfile.Object
	// Found is the files that the real loader was seen to take, and NotFound the names that it missed.
	Found    []*objfile.Object
	NotFound []string
	// Program is the process's executable, if the file is loaded into one.
	Program *objfile.Object
	// LastResort is searched after all that the loader itself searches.
	LastResort []string
	// Origins gives the path that $ORIGIN is taken from, for a file that is not yet in its place.
	Origins map[*objfile.Object]string
}

// Load returns all that a file needs, in the order of loading.
func (l *Loader) Load(file *objfile.Object) []Dependency {
	loadedBy := map[*objfile.Object]*objfile.Object{file: l.Program}
	present := slices.Concat(l.Loaded, l.Found, []*objfile.Object{file})
	return WalkNeeded([]*objfile.Object{file}, func(d *Dependency) {
		d.Library, _ = lists.Find(present, func(o *objfile.Object) bool { return cmp.Or(o.Soname, filepath.Base(o.Path)) == d.Soname })
		if d.Library == nil && !slices.Contains(l.NotFound, d.Soname) {
			d.Library = l.firstThatFits(l.candidates(d, loadedBy), file)
		}
		if _, known := loadedBy[d.Library]; !known && d.Library != nil {
			loadedBy[d.Library], present = d.Of, append(present, d.Library)
		}
	})
}

// Find returns the library that a file would get if it needed that name, or nil.
func (l *Loader) Find(soname string, of *objfile.Object) *objfile.Object {
	return l.firstThatFits(l.candidates(&Dependency{Soname: soname, Of: of}, nil), of)
}

func (l *Loader) candidates(d *Dependency, loadedBy map[*objfile.Object]*objfile.Object) []string {
	if strings.Contains(d.Soname, "/") {
		return l.Expand([]string{d.Soname}, d.Of)
	}
	var dirs, runPath []string
	if d.Of.IsRPath || d.Of.RunPath == nil {
		for o := d.Of; o != nil; o = loadedBy[o] {
			if o.IsRPath {
				dirs = append(dirs, l.Expand(o.RunPath, o)...)
			}
		}
	} else {
		runPath = l.Expand(d.Of.RunPath, d.Of)
	}
	// Semicolons part its entries too, and an empty one is the working folder.
	libraryPath := filepath.SplitList(strings.ReplaceAll(l.LibraryPath, ";", ":"))
	dirs = slices.Concat(dirs, l.Expand(libraryPath, cmp.Or(l.Program, d.Of)), runPath)
	inEach := func(dirs []string) []string {
		return lists.Map(dirs, func(dir string) string { return fspath.InDir(dir, d.Soname) })
	}
	builtin := []string{"/" + l.lib(), "/usr/" + l.lib(), "/lib", "/usr/lib"}
	return slices.Concat(inEach(dirs), l.Cached(d.Soname), inEach(builtin), inEach(l.LastResort))
}

func (l *Loader) firstThatFits(paths []string, file *objfile.Object) *objfile.Object {
	for _, path := range paths {
		if header := l.Files.Header(path); header.Kind == objfile.Shared && header.Machine == file.Machine {
			return l.Files.Linked(path)
		}
	}
	return nil
}

// Expand replaces $ORIGIN, $LIB and $PLATFORM in the run path of a file.
func (l *Loader) Expand(dirs []string, of *objfile.Object) []string {
	if !strings.Contains(strings.Join(dirs, ""), "$") {
		return dirs
	}
	// A program's origin is that of its real file, and a library's that of the name it was found by.
	path := cmp.Or(l.Origins[of], of.Path)
	if of.Interpreter != "" {
		path = fspath.Resolved(path)
	}
	values := strings.NewReplacer("${LIB}", l.lib(), "$LIB", l.lib(), "${PLATFORM}", toolchain.Target(of.Machine).String(), "$PLATFORM", toolchain.Target(of.Machine).String())
	return toolchain.ExpandOrigin(lists.Map(dirs, values.Replace), path)
}

// lib is what $LIB stands for: the folder of the C library, below / or /usr.
func (l *Loader) lib() string {
	for _, libc := range l.Cached("libc.so.6") {
		if l.Files.Header(libc).Machine == elf.Machine(toolchain.HostTarget()) {
			return strings.TrimPrefix(strings.TrimPrefix(filepath.Dir(libc), "/usr"), "/")
		}
	}
	return "lib64"
}
