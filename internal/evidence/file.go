package evidence

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// File is the evidence about whether a finished program or library loads.
type File struct {
	*Machine
	*objfile.Object
	// Dependencies is all that the loader would bring in with it.
	Dependencies []link.Dependency
	// Present is what the process holds already: the program, and the libraries of a framework.
	Present []*objfile.Object
	// Frameworks names the Python packages that supply something, and so must be imported first.
	Frameworks []string
	// Borrows is set if a framework supplies symbols from a library that the file does not name.
	Borrows bool
	// IsOutput is set for the output of a link that is still running. Where it will be loaded is then unknown.
	IsOutput bool
	// IsModule is set for a Python module.
	IsModule bool
	// Refused is a symbol that the real loader did not find, though a library in the process may keep it to itself.
	Refused string
	Loader  *link.Loader

	explained  map[string]bool
	libraries  lazy[[]*objfile.Object]
	versions   lazy[[]MissingVersion]
	unresolved lazy[[]Unresolved]
	folders    lazy[[]string]
}

// Unresolved is a symbol that the loader finds in no file.
type Unresolved struct {
	Name    string
	Version objfile.Version
	Of      *objfile.Object
}

// MissingVersion is a symbol version that a library lacks. The loader checks these before any symbol.
type MissingVersion struct {
	Name        string
	Of, Library *objfile.Object
}

// NewFile loads a file in thought.
func NewFile(m *Machine, o *objfile.Object, loader *link.Loader) *File {
	return &File{
		Machine: m, Object: o, Loader: loader, Dependencies: loader.Load(o), Present: loader.Loaded,
		IsModule: HasPythonEntry(o), explained: map[string]bool{},
	}
}

// MarkExplained takes sonames, versions and symbols out of what later rules are shown.
func (f *File) MarkExplained(names ...string) {
	for _, name := range names {
		f.explained[name] = true
	}
}

// Libraries returns the files that are loaded with it, and those that were there before.
func (f *File) Libraries() []*objfile.Object {
	return f.libraries.get(func() []*objfile.Object {
		found := lists.Map(f.Dependencies, func(d link.Dependency) *objfile.Object { return d.Library })
		return slices.Clip(lists.Without(lists.Distinct(append(found, f.Present...)), func(o *objfile.Object) bool { return o == nil || o == f.Object }))
	})
}

// withLibraries returns the file itself, and then its Libraries.
func (f *File) withLibraries() []*objfile.Object {
	return append([]*objfile.Object{f.Object}, f.Libraries()...)
}

// LibraryNamed returns the file that the loader takes for a needed name, or nil.
func (f *File) LibraryNamed(soname string) *objfile.Object {
	d, _ := lists.Find(f.Dependencies, func(d link.Dependency) bool { return d.Soname == soname })
	return d.Library
}

func (f *File) notFound() []link.Dependency {
	return lists.Filter(f.Dependencies, func(d link.Dependency) bool { return d.Library == nil })
}

// Missing returns the libraries that the loader does not find, and that no rule has explained.
func (f *File) Missing() []link.Dependency {
	return lists.Without(f.notFound(), func(d link.Dependency) bool { return f.explained[d.Soname] })
}

// newcomers returns the file, and the libraries that are loaded for it.
func (f *File) newcomers() []*objfile.Object {
	return append([]*objfile.Object{f.Object}, lists.Without(f.Libraries(), func(o *objfile.Object) bool { return slices.Contains(f.Present, o) })...)
}

// MissingVersions returns those that no rule has explained.
func (f *File) MissingVersions() []MissingVersion {
	return lists.Without(f.versions.get(f.checkVersions), func(v MissingVersion) bool { return f.explained[v.Name] })
}

func (f *File) checkVersions() (missing []MissingVersion) {
	defined := map[*objfile.Object][]string{}
	for _, o := range f.newcomers() {
		for _, number := range slices.Sorted(maps.Keys(o.Versions())) {
			need := o.Versions()[number]
			library := f.LibraryNamed(need.Library)
			if library == nil || need.Optional {
				continue
			}
			if _, isRead := defined[library]; !isRead {
				defined[library] = library.Versions().Defined()
			}
			if len(defined[library]) > 0 && !slices.Contains(defined[library], need.Name) {
				missing = append(missing, MissingVersion{need.Name, o, library})
			}
		}
	}
	return missing
}

// Unresolved returns the symbols that nothing defines, and that no rule has explained. It leaves
// out those that a missing library or version may account for.
func (f *File) Unresolved() []Unresolved {
	return lists.Without(f.unresolved.get(f.resolve), func(u Unresolved) bool { return f.explained[u.Name] || f.explained[u.Version.Name] })
}

func (f *File) resolve() (unresolved []Unresolved) {
	scope := f.withLibraries()
	for _, o := range f.newcomers() {
		// Which file binds a symbol does not matter here, so those that are likeliest come first.
		likely := lists.Without(lists.Map(o.Needed, f.LibraryNamed), func(library *objfile.Object) bool { return library == nil })
		for _, s := range o.Undefined {
			isInterpreters := f.IsModule && (strings.HasPrefix(s.Name, "Py") || strings.HasPrefix(s.Name, "_Py"))
			isRefused := f.Refused != "" && s.Name == f.Refused
			if s.Weak || s.Name == "" || (isInterpreters && !isRefused) {
				continue
			}
			u, sought := Unresolved{s.Name, o.VersionOf(s), o}, objfile.Seek(s.Name)
			supplies := func(library *objfile.Object) bool { return library.Supplies(sought, u.Version.Name) }
			isBound := slices.ContainsFunc(likely, supplies) || slices.ContainsFunc(scope, supplies)
			if isRefused || (!isBound && !f.mayBeInMissingLibrary(u)) {
				unresolved = append(unresolved, u)
			}
		}
	}
	return unresolved
}

func (f *File) mayBeInMissingLibrary(u Unresolved) bool {
	if u.Version.Library != "" {
		return f.LibraryNamed(u.Version.Library) == nil
	}
	return link.MayProvide(f.notFound(), u.Name)
}

// ExpectedIn returns the loaded library that a symbol should have come from, by its version or by
// NVIDIA's names. It is nil if that is not known.
func (f *File) ExpectedIn(u Unresolved) *objfile.Object {
	if u.Version.Library != "" {
		return f.LibraryNamed(u.Version.Library)
	}
	library, _ := lists.Find(f.Libraries(), func(o *objfile.Object) bool {
		return IsCUDAFile(o.Soname) && toolchain.MayDefine(toolchain.LibraryAt(o.Soname).Name, u.Name)
	})
	return library
}

// MayBeBorrowed reports whether a module that is being linked can still get a symbol from a
// library beside one that it has, as the parts of a framework lie together.
func (f *File) MayBeBorrowed(symbol string, beside *objfile.Object) bool {
	const mostSiblings = 200
	dir := filepath.Dir(beside.Path)
	if !f.IsOutput {
		return false
	}
	siblings := lists.Filter(fspath.Names(dir), func(name string) bool { return strings.HasSuffix(name, ".so") })
	return !f.IsModule || len(siblings) > mostSiblings ||
		slices.ContainsFunc(siblings, func(name string) bool { return f.Machine.Exports(filepath.Join(dir, name), symbol) })
}

// UnresolvedCXX returns the first of the C++ symbols that nothing defines. Comparing each is slow.
func (f *File) UnresolvedCXX() []Unresolved {
	const most = 20
	mangled := lists.Filter(f.Unresolved(), func(u Unresolved) bool { return IsMangled(u.Name) })
	return mangled[:min(len(mangled), most)]
}

// UnresolvedCXXOf returns all of one file's C++ symbols that nothing defines.
func (f *File) UnresolvedCXXOf(user *objfile.Object) []Unresolved {
	return lists.Filter(f.Unresolved(), func(u Unresolved) bool { return u.Of == user && IsMangled(u.Name) })
}

// CUDARelease tells which release built the file, by its device code or else by the runtime that it needs.
func (f *File) CUDARelease() objfile.Release {
	release := f.ReleaseOf(f.Object)
	if runtime, found := lists.Find(f.Needed, IsRuntimeFile); found && !release.IsKnown() {
		return objfile.Exactly(VersionInSoname(runtime))
	}
	return release
}

// SymbolNames returns the symbols' names.
func SymbolNames(symbols []Unresolved) []string {
	return lists.Map(symbols, func(u Unresolved) string { return u.Name })
}
