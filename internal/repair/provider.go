package repair

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Which CUDA library is added for an undefined symbol.

// secondCopyObstacle refuses a library if the program has some of its functions from elsewhere.
// Each copy would keep its own devices, streams and memory.
func secondCopyObstacle(e *evidence.Command, library *toolchain.Library, ref link.Reference) *rule.Finding {
	isSameFunction := func(s objfile.Symbol) bool {
		return !s.Weak && toolchain.LooksLikeCUDA(s.Name) && toolchain.MayDefine(library.Name, s.Name) && e.Exports(library.Path, s.Name)
	}
	for _, other := range usersFiles(e) {
		if s, found := lists.Find(other.Defined, isSameFunction); found {
			return new(rule.Advice(other.Name,
				fmt.Sprintf("%s needs %s, and %s stands in for lib%s (it defines %s) but lacks that; adding NVIDIA's would split "+
					"the program between the two", ref.From.Name, ref.Name, other.Name, toolchain.Family(library.Name), s.Name),
				fmt.Sprintf("use a release of %s that has %s, or link NVIDIA's library in its place", filepath.Base(other.Name), ref.Name)))
		}
	}
	if d, found := lists.Find(e.Dependencies(), link.Dependency.IsRuntime); found && ref.FromShared() && library.Name == toolchain.Runtime {
		if added := e.Files.Object(library.Path); added != nil && added.Soname != d.Soname {
			return new(rule.Advice(d.Soname,
				fmt.Sprintf("%s needs %s, and the program already loads %s through %s, so %s would be a second runtime",
					ref.From.Name, ref.Name, d.Soname, d.Of.Name, added.Soname),
				"build all the libraries with one CUDA major, and put that toolkit's folder on the line with -L"))
		}
	}
	return nil
}

// usersFiles returns all that ends up in the program and is not NVIDIA's.
func usersFiles(e *evidence.Command) []*objfile.Object {
	files := lists.Map(e.UserUnits(), func(u *link.Unit) *objfile.Object { return u.Object })
	for _, d := range e.Dependencies() {
		if d.Library != nil && !toolchain.IsCUDA(d.Name()) {
			files = append(files, d.Library)
		}
	}
	return files
}

// provider returns the CUDA library that should define a symbol, or what speaks against the one that has it.
func provider(e *evidence.Command, ref link.Reference, wantsArchives bool) (*toolchain.Library, *rule.Finding) {
	fromStaticCUDA := ref.From.Input != nil && ref.From.InArchive() && ref.From.Input.IsCUDA()
	if !toolchain.LooksLikeCUDA(ref.Name) && !fromStaticCUDA {
		return nil, nil
	}
	for _, d := range e.Dependencies() {
		if d.Library != nil && toolchain.IsCUDA(d.Name()) && d.Library.Exports(ref.Name) && fitsInputs(e, d.Soname) {
			return &toolchain.Library{Path: withoutVersion(d.Library.Path), Name: d.Name()}, nil
		}
	}
	static := !ref.FromShared() && (fromStaticCUDA || wantsArchives || namesStaticLibraries(e))
	if evidence.IsRuntimeSymbol(ref.Name) { // nvcc's own choice is the static runtime
		static = !ref.FromShared() && !slices.ContainsFunc(e.Dependencies(), link.Dependency.IsRuntime)
	}
	library, obstacle := PickLibrary(e, func(t *toolchain.Toolkit) *toolchain.Library {
		return e.Exporter(t.Libraries, ref.Name, static)
	})
	if library == nil && obstacle == nil {
		library = e.Exporter(e.SeparateLibraries(), ref.Name, static)
	}
	return library, obstacle
}

func namesStaticLibraries(e *evidence.Command) bool {
	return slices.ContainsFunc(e.Link().Named(), func(in *link.Input) bool {
		return in.IsCUDA() && toolchain.Family(in.Name()) != in.Name() && in.Name() != toolchain.StaticRuntime
	})
}

// withoutVersion returns libx.so for libx.so.1, if that is the same file.
func withoutVersion(path string) string {
	if plain := strings.TrimSuffix(path, "."+toolchain.LibraryAt(path).Version); fspath.SameFile(plain, path) {
		return plain
	}
	return path
}
