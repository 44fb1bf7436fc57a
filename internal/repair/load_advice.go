package repair

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// DescribeLoaded names the library that the loader takes, with what leads it there unless that is the system's own set-up.
func DescribeLoaded(f *evidence.File, library *objfile.Object) string {
	_, owner, isRunPath := strings.Cut(f.Via[library.Path], "PATH from file ")
	switch {
	case slices.Contains(f.Present, library):
		return library.Path + " (it is loaded first)"
	case isRunPath:
		return library.Path + " (by the run path of " + filepath.Base(owner) + ")"
	case f.Via[library.Path] == "LD_LIBRARY_PATH":
		return library.Path + " (by LD_LIBRARY_PATH)"
	}
	return library.Path
}

// HowToPrefer returns a command that makes the loader take another copy of a library.
func HowToPrefer(f *evidence.File, taken *objfile.Object, better string) string {
	// The old kind of run path comes before LD_LIBRARY_PATH, and a module's may be Python's own.
	if slices.Contains(f.Present, taken) || strings.HasPrefix(f.Via[taken.Path], "RPATH") || f.IsModule ||
		taken.Soname == "libstdc++.so.6" {
		return export("LD_PRELOAD", better)
	}
	return HowToReach(better)
}

// HowToReach returns a command that makes the loader find a library. A conda environment's whole
// folder would put its OpenSSL and the like in front of the system's, for every program.
func HowToReach(library string) string {
	if fspath.Exists(filepath.Dir(library) + "/../conda-meta") {
		return export("LD_PRELOAD", library)
	}
	return export("LD_LIBRARY_PATH", filepath.Dir(library))
}

func export(variable, path string) string {
	return "export " + variable + "=" + quote.Words(fspath.Absolute(path)) + "${" + variable + ":+:$" + variable + "}"
}

// HowToInstall returns the commands that install one of NVIDIA's libraries by its soname, and names its release.
func HowToInstall(f *evidence.File, soname string) string {
	release, packages := toolchain.ReleaseOfSoname(soname, f.CUDARelease().Oldest)
	how := packages.String()
	if f.Getenv("CONDA_PREFIX") != "" && packages.Conda != "" {
		how = "conda install -c conda-forge " + packages.Conda
	}
	if release == "" {
		return how
	}
	return "it is part of " + release + ": " + how
}
