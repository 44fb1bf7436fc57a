package evidence

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Where else the machine has a library that a file needs, and how to make the loader take that.

// Copies returns the files with this name in the places that libraries are installed to.
func (f *File) Copies(soname string) []string {
	paths := lists.Map(f.installFolders(), func(dir string) string { return filepath.Join(dir, soname) })
	return lists.Filter(paths, func(path string) bool {
		return f.Files.Header(path) == objfile.Header{Kind: objfile.Shared, Machine: f.Object.Machine}
	})
}

// CopyWith returns a copy that has the symbol, or "".
func (f *File) CopyWith(soname, symbol string) string {
	path, _ := lists.Find(f.Copies(soname), func(path string) bool { return f.Machine.Exports(path, symbol) })
	return path
}

// OtherVersions returns the installed libraries that differ from a soname only in their version.
func (f *File) OtherVersions(soname string) (paths []string) {
	stem, _, _ := strings.Cut(soname, ".so")
	for _, dir := range f.installFolders() {
		for _, name := range fspath.SortedNames(dir) {
			if strings.HasPrefix(name, stem+".so.") && !strings.HasPrefix(name, soname) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

func (f *File) installFolders() []string {
	return f.folders.get(func() (dirs []string) {
		for _, o := range f.withLibraries() {
			if dir := filepath.Dir(fspath.Resolved(o.Path)); !IsSystemPath(dir) {
				dirs = append(append(dirs, dir, filepath.Join(dir, "lib"), filepath.Join(dir, "..", "lib"), filepath.Join(dir, "..", "lib64")), f.Loader.Expand(o.RunPath, o)...)
			}
		}
		dirs = append(dirs, f.Loader.LastResort...)
		for _, t := range f.ToolkitsToSuggest() {
			libraries := lists.Without(t.Libraries, func(l toolchain.Library) bool { return toolchain.IsDriver(l.Name) })
			dirs = append(dirs, lists.Map(libraries, func(l toolchain.Library) string { return filepath.Dir(l.Path) })...)
		}
		for _, prefix := range append(toolchain.CondaEnvironments(f.Getenv), f.Getenv("CONDA_PREFIX"), f.Getenv("VIRTUAL_ENV")) {
			dirs = append(dirs, prefix+"/lib")
		}
		for _, name := range []string{"LD_LIBRARY_PATH", "LIBRARY_PATH"} {
			dirs = append(dirs, filepath.SplitList(f.Getenv(name))...)
		}
		if f.IsModule {
			dirs = append(dirs, lists.Map(f.PackageFolders(f.Path), func(p PackageFolder) string { return p.Dir })...)
		}
		dirs = slices.Concat(dirs, toolchain.LoaderDirs("", toolchain.HostTarget()), []string{"/usr/local/nvidia/lib64", "/usr/lib/wsl/lib"})
		return lists.Distinct(lists.Map(dirs, filepath.Clean))
	})
}

// WhyTaken tells, in brackets, what leads the loader to a library. It is empty for the system's own folders.
func (f *File) WhyTaken(library *objfile.Object) string {
	switch {
	case slices.Contains(f.Present, library):
		return " (it is loaded first)"
	case f.runPathTo(library) != nil:
		return fmt.Sprintf(" (by the run path of %s)", filepath.Base(f.runPathTo(library).Name))
	case holds(filepath.SplitList(f.Getenv("LD_LIBRARY_PATH")), library):
		return " (by LD_LIBRARY_PATH)"
	}
	return ""
}

func holds(dirs []string, library *objfile.Object) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.SameFile(cmp.Or(dir, "."), filepath.Dir(library.Path)) })
}

// runPathTo returns the file whose run path leads to the library, or nil.
func (f *File) runPathTo(library *objfile.Object) *objfile.Object {
	isOnLibraryPath := holds(filepath.SplitList(f.Getenv("LD_LIBRARY_PATH")), library)
	owner, _ := lists.Find(f.withLibraries(), func(o *objfile.Object) bool {
		return o != library && (o.IsRPath || !isOnLibraryPath) && holds(f.Loader.Expand(o.RunPath, o), library)
	})
	return owner
}

// HowToPrefer returns a command that makes the loader take another copy of a library.
func (f *File) HowToPrefer(taken *objfile.Object, better string) string {
	// The old kind of run path comes before LD_LIBRARY_PATH.
	if owner := f.runPathTo(taken); slices.Contains(f.Present, taken) || (owner != nil && owner.IsRPath) || filepath.Base(better) == "libstdc++.so.6" {
		return "export LD_PRELOAD=" + quote.Words(fspath.Absolute(better)) + "${LD_PRELOAD:+:$LD_PRELOAD}"
	}
	return ExportLibraryPath(filepath.Dir(better))
}

// ExportLibraryPath returns the command that puts a folder first on the loader's path.
func ExportLibraryPath(dir string) string {
	return "export LD_LIBRARY_PATH=" + quote.Words(fspath.Absolute(dir)) + "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

// HowToInstall returns the commands that install one of NVIDIA's libraries by its soname.
func (f *File) HowToInstall(soname string) string {
	name := toolchain.LibraryAt(soname).Name
	release := f.CUDARelease().Oldest
	// Other libraries have version numbers of their own.
	if slices.Contains([]string{toolchain.Runtime, "cublas", "cublasLt", "nvrtc", "nvJitLink"}, name) && release.Major() != VersionInSoname(soname).Major() {
		release = VersionInSoname(soname)
	}
	return toolchain.HowToInstall(name, release)
}
