package evidence

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Which CUDA library has an undefined symbol.

// SomeCUDALibraryExports reports whether a CUDA library of any release on this machine has the symbol.
func (l *Libraries) SomeCUDALibraryExports(symbol string) bool {
	if !toolchain.LooksLikeCUDA(symbol) {
		return false
	}
	inToolkit := func(t *toolchain.Toolkit) bool { return l.e.Exporter(t.Libraries, symbol, false) != nil }
	return slices.ContainsFunc(l.e.Toolkits.All(), inToolkit) || l.e.Exporter(l.separateLibraries(), symbol, false) != nil
}

// Provider returns the CUDA library that should be added to define a symbol. wantsArchives tells
// that the user asked for a static link.
func (l *Libraries) Provider(ref link.Reference, wantsArchives bool) (*toolchain.Library, *Obstacle) {
	library, obstacle := l.anyProvider(ref, wantsArchives)
	if library == nil {
		return nil, obstacle
	}
	// If the line has that library already and lacks the symbol, it is another version, and two would not mix.
	if in := l.Namesake(library.Name); in != nil && !l.e.Exports(in.Path, ref.Name) {
		return nil, nil
	}
	if obstacle := l.secondCopyObstacle(library, ref); obstacle != nil {
		return nil, obstacle
	}
	return library, nil
}

// secondCopyObstacle refuses a library if the program has some of its functions from elsewhere.
// Each copy would keep its own devices, streams and memory.
func (l *Libraries) secondCopyObstacle(library *toolchain.Library, ref link.Reference) *Obstacle {
	isSameFunction := func(s objfile.Symbol) bool {
		return !s.Weak && toolchain.LooksLikeCUDA(s.Name) && toolchain.MayDefine(library.Name, s.Name) && l.e.Exports(library.Path, s.Name)
	}
	for _, other := range l.usersFiles() {
		if s, found := lists.Find(other.Defined, isSameFunction); found {
			return &Obstacle{
				Subject: other.Name,
				Why: fmt.Sprintf("%s needs %s, and %s stands in for lib%s (it defines %s) but lacks that; adding NVIDIA's would split the program between the two",
					ref.From.Name, ref.Name, other.Name, toolchain.Family(library.Name), s.Name),
				Fix: fmt.Sprintf("use a release of %s that has %s, or link NVIDIA's library in its place", filepath.Base(other.Name), ref.Name),
			}
		}
	}
	if d, found := lists.Find(l.e.Dependencies(), isRuntimeDependency); found && ref.FromShared() && library.Name == toolchain.Runtime {
		if added := l.e.Files.Object(library.Path); added != nil && added.Soname != d.Soname {
			return &Obstacle{
				Subject: d.Soname,
				Why:     fmt.Sprintf("%s needs %s, and the program already loads %s through %s, so %s would be a second runtime", ref.From.Name, ref.Name, d.Soname, d.Of.Name, added.Soname),
				Fix:     "build all the libraries with one CUDA major, and put that toolkit's folder on the line with -L",
			}
		}
	}
	return nil
}

// usersFiles returns all that ends up in the program and is not NVIDIA's.
func (l *Libraries) usersFiles() (files []*objfile.Object) {
	for _, u := range l.e.Resolved().Where(func(u *link.Unit) bool { return u.Input.IsUsers() }) {
		files = append(files, u.Object)
	}
	for _, d := range l.e.Dependencies() {
		if d.Library != nil && !toolchain.IsCUDA(d.Name()) {
			files = append(files, d.Library)
		}
	}
	return files
}

func (l *Libraries) anyProvider(ref link.Reference, wantsArchives bool) (*toolchain.Library, *Obstacle) {
	fromStaticCUDA := ref.From.Input != nil && ref.From.InArchive() && ref.From.Input.IsCUDA()
	if !toolchain.LooksLikeCUDA(ref.Name) && !fromStaticCUDA {
		return nil, nil
	}
	for _, d := range l.e.Dependencies() {
		if d.Library != nil && toolchain.IsCUDA(d.Name()) && d.Library.Exports(ref.Name) && l.fitsOrigin(d.Soname) {
			return &toolchain.Library{Path: withoutVersion(d.Library.Path), Name: d.Name()}, nil
		}
	}
	static := !ref.FromShared() && (fromStaticCUDA || wantsArchives || l.namesStaticLibraries())
	if IsRuntimeSymbol(ref.Name) { // nvcc's own choice is the static runtime
		static = !ref.FromShared() && !l.needsSharedRuntime()
	}
	library, obstacle := l.e.Toolkits.Pick(func(t *toolchain.Toolkit) *toolchain.Library {
		return l.e.Exporter(t.Libraries, ref.Name, static)
	})
	if library == nil && obstacle == nil {
		library = l.e.Exporter(l.separateLibraries(), ref.Name, static)
	}
	return library, obstacle
}

func (l *Libraries) needsSharedRuntime() bool {
	return slices.ContainsFunc(l.e.Dependencies(), isRuntimeDependency)
}

func (l *Libraries) namesStaticLibraries() bool {
	return slices.ContainsFunc(l.e.Link().Named(), func(in *link.Input) bool {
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

// Mismatch is a library on the line that lacks a symbol which another version of it has.
type Mismatch struct {
	link.Reference
	Named   *link.Input
	Toolkit *toolchain.Toolkit
	Better  *toolchain.Library
}

// Mismatches returns one mismatch for each such library.
func (l *Libraries) Mismatches() (found []Mismatch) {
	reported := map[*link.Input]bool{}
	for _, ref := range l.e.Required() {
		if !toolchain.LooksLikeCUDA(ref.Name) || IsDeviceRuntime(ref.Name) || ref.HiddenIn != nil {
			continue
		}
		for _, t := range l.e.Toolkits.All() {
			library := l.e.Exporter(t.Libraries, ref.Name, false)
			if library == nil || !l.e.Toolkits.Origin().Allows(t.Version.Major()) || l.e.Toolkits.isTooOld(t, library) {
				continue
			}
			in := l.Namesake(library.Name)
			if in == nil || in.Kind == objfile.Absent || reported[in] || l.e.Exports(in.Path, ref.Name) {
				continue
			}
			if l.e.IsRealDriver(in.Path) { // no stub is a better version of that
				continue
			}
			reported[in] = true
			found = append(found, Mismatch{ref, in, t, cmp.Or(t.Library(in.Name()), library)})
		}
	}
	return found
}

// WasDropped reports whether a name that a repair took off the line would have defined the symbol.
func WasDropped(symbol string, facts Fact) bool {
	return facts&DroppedPlaceholder != 0 || (facts&DroppedLibrary != 0 && toolchain.RetirementWith(symbol) != nil)
}
