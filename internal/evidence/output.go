package evidence

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Output is the evidence about what a link has made. Every healthy link pays for this, so it opens
// the output and the user's own shared libraries at most.
type Output struct {
	e       *Command
	imports lazy[*objfile.Object]
	file    lazy[*objfile.Object]
	unmet   lazy[[]link.Reference]
	shared  lazy[[]*objfile.Object]
}

// Location is where the output is.
func (o *Output) Location() objfile.Location {
	return objfile.Location{Path: cmp.Or(o.e.run.OutputPath, o.e.Line.Output())}
}

// File is the output, or nil. It is not in the cache of files, because each run changes it.
func (o *Output) File() *objfile.Object {
	return o.file.get(func() *objfile.Object {
		file, _ := objfile.ReadObject(o.Location(), o.e.Line.Output())
		return file
	})
}

// Imports is File without the list of what the output defines, which is much cheaper.
func (o *Output) Imports() *objfile.Object {
	return o.imports.get(func() *objfile.Object {
		imports, _ := objfile.ReadLinked(o.Location().Path)
		return imports
	})
}

// SuspectLibraries returns the user's shared libraries, on the line or needed by those, that may
// lack something of CUDA's.
func (o *Output) SuspectLibraries() []*objfile.Object {
	return o.shared.get(func() (suspects []*objfile.Object) {
		for _, library := range o.importsOfUsersLibraries() {
			if mayLackCUDA(library) && o.e.Files.Object(library.Path) != nil {
				suspects = append(suspects, o.e.Files.Object(library.Path))
			}
		}
		return suspects
	})
}

func (o *Output) importsOfUsersLibraries() (libraries []*objfile.Object) {
	read := func(path string) *objfile.Object {
		if IsSystemPath(path) {
			return nil
		}
		return o.e.Files.Linked(path)
	}
	l := link.Libraries(o.e.Line, o.e.Files, mayBeUsersLibrary)
	for _, in := range l.Inputs {
		if in.Kind == objfile.Shared && read(in.Path) != nil {
			libraries = append(libraries, read(in.Path))
		}
	}
	for _, d := range l.Dependencies(libraries, read, mayBeUsersLibrary) {
		if d.Library != nil {
			libraries = append(libraries, d.Library)
		}
	}
	return lists.Distinct(libraries)
}

// mayBeUsersLibrary reports whether -lname is neither NVIDIA's, the compiler's nor glibc's.
func mayBeUsersLibrary(name string) bool {
	isCompilers := name == "stdc++" || strings.HasPrefix(name, "gcc")
	return !isCompilers && !toolchain.IsCUDA(name) && !toolchain.IsGlibc(name)
}

// mayLackCUDA is the quick test of a shared library's imports that settles nearly all of them.
func mayLackCUDA(o *objfile.Object) bool {
	return o != nil && (len(unboundCUDA(o)) > 0 || o.NeedsDeviceLink)
}

// IsSystemPath reports whether a path is in the system's own library folders.
func IsSystemPath(path string) bool {
	return strings.HasPrefix(path, "/usr/lib") || strings.HasPrefix(path, "/lib")
}

// unboundCUDA returns the CUDA-like symbols that a linked file needs from no library in particular.
func unboundCUDA(o *objfile.Object) (symbols []objfile.Symbol) {
	for _, s := range o.Undefined {
		if s.Weak || s.Versioned || !toolchain.LooksLikeCUDA(s.Name) {
			continue
		}
		// The driver's symbols have no versions.
		if !toolchain.LooksLikeDriver(s.Name) || !slices.ContainsFunc(o.Needed, IsDriverFile) {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

// UnmetNeeds returns the CUDA symbols that the loader will not find: those of a shared library
// that was just made, or those of the libraries that a program was linked with.
func (o *Output) UnmetNeeds() []link.Reference {
	return o.unmet.get(func() (needs []link.Reference) {
		for _, user := range o.possibleUsers() {
			for _, s := range unboundCUDA(user) {
				needs = append(needs, link.Reference{Symbol: s, From: &link.Unit{Object: user}})
			}
		}
		if len(needs) == 0 || o.File() == nil {
			return nil
		}
		loaded := link.Libraries(o.e.Line, o.e.Files, link.AnyName).AllDependencies(o.File())
		isLoaded := func(file *objfile.Object) bool {
			return file == o.File() || slices.ContainsFunc(loaded, func(d link.Dependency) bool {
				return d.Library != nil && fspath.SameFile(d.Library.Path, file.Path)
			})
		}
		return lists.Filter(needs, func(need link.Reference) bool {
			return isLoaded(need.From.Object) && !o.File().Exports(need.Name) && !link.MayProvide(loaded, need.Name)
		})
	})
}

func (o *Output) possibleUsers() []*objfile.Object {
	if !o.e.IsShared() {
		return o.SuspectLibraries()
	}
	if mayLackCUDA(o.Imports()) && o.File() != nil {
		return []*objfile.Object{o.File()}
	}
	return nil
}

// IsPythonModule reports whether the output is a Python extension, which no program links.
func (o *Output) IsPythonModule() bool {
	if !o.e.IsShared() {
		return false
	}
	entry := pythonEntryOf(o.e.Line.Output())
	if o.e.Stage == AfterSuccess && o.File() != nil {
		return o.File().Exports(entry)
	}
	return o.e.Resolved().Definer(entry) != nil
}

// IsCUDAModule reports whether a link has made a Python module with CUDA in it. It is cheap for other links.
func (o *Output) IsCUDAModule() bool {
	if !o.e.IsShared() || o.Imports() == nil || (!UsesCUDA(o.Imports()) && !o.e.NamesCUDA()) {
		return false
	}
	return (callsPython(o.Imports()) || !strings.HasPrefix(filepath.Base(o.e.Line.Output()), "lib")) && o.IsPythonModule()
}

const pythonEntryPrefix = "PyInit_"

// pythonEntryOf is the function that Python looks for in a module of this name. A library may
// hold the entry of another, for an interpreter that it embeds.
func pythonEntryOf(path string) string {
	stem, _, _ := strings.Cut(filepath.Base(path), ".")
	return pythonEntryPrefix + stem
}

// HasPythonEntry reports whether a shared library is a Python module, by the name that it has now.
func HasPythonEntry(file *objfile.Object) bool {
	return file.Exports(pythonEntryOf(file.Path))
}
