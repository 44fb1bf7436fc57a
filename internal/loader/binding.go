package loader

import (
	"slices"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
)

// Unresolved is a symbol that the loader finds in no file.
type Unresolved struct {
	Name     string
	Version  objfile.Version
	NeededBy *objfile.Object
}

// MissingVersion is a symbol version that a library lacks. The loader checks these before any symbol.
type MissingVersion struct {
	Name              string
	NeededBy, Library *objfile.Object
}

// LibraryNamed returns the file that the loader takes for a needed name, or nil.
func (r *Result) LibraryNamed(soname string) *objfile.Object {
	return lists.First(r.Dependencies, func(d link.Dependency) bool { return d.Soname == soname }).Library
}

func (r *Result) NotFound() []link.Dependency {
	return lists.Filter(r.Dependencies, func(d link.Dependency) bool { return d.Library == nil })
}

// VersionsMissingFor returns the versions that a file needs, and that its libraries lack.
func VersionsMissingFor(user *objfile.Object, libraryNamed func(soname string) *objfile.Object) (missing []MissingVersion) {
	for _, need := range user.Versions().Needed {
		library := libraryNamed(need.Library)
		if library == nil || need.Optional {
			continue
		}
		// A library with no versions at all gets only a warning.
		if defined := library.Versions().Defined; len(defined) > 0 && !slices.Contains(defined, need.Name) {
			missing = append(missing, MissingVersion{need.Name, user, library})
		}
	}
	return missing
}

// UnresolvedIn returns a file's symbols that nothing in the scope defines. It leaves out those that
// a library may have which is not found, or not read.
func (r *Result) UnresolvedIn(user *objfile.Object, scope []*objfile.Object) (unresolved []Unresolved) {
	if r.HasUnknownSymbols {
		return nil
	}
	// Which file binds a symbol does not matter here, so the likeliest come first, and each that binds one moves up.
	likely := lists.Without(lists.Map(user.Needed, r.LibraryNamed), func(library *objfile.Object) bool { return library == nil })
	scope, notFound := append(likely, scope...), r.NotFound()
	for _, s := range user.Undefined {
		if s.Weak || s.Name == "" {
			continue
		}
		version, sought := user.VersionOf(s), objfile.HashName(s.Name)
		if at := slices.IndexFunc(scope, func(o *objfile.Object) bool { return o.DefinesVersioned(sought, version.Name) }); at >= 0 {
			scope[at], scope[at/2] = scope[at/2], scope[at]
			continue
		}
		mayBeInMissing := link.MayProvide(notFound, s.Name)
		if version.Library != "" {
			mayBeInMissing = r.LibraryNamed(version.Library) == nil
		}
		if !mayBeInMissing {
			unresolved = append(unresolved, Unresolved{s.Name, version, user})
		}
	}
	return unresolved
}
