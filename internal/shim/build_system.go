package shim

import (
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/report"
)

// buildSystemOf tells which build system has issued a command, by its folder and its environment.
// One may run another, so the innermost is looked for first.
func buildSystemOf(dir, output string, getenv func(string) string) report.BuildSystem {
	path := objfile.RelativeTo(dir, output)
	switch {
	case strings.Contains(path, "/temp.linux-"), strings.Contains(path, "/lib.linux-"):
		if fspath.NearestWith(dir, "CMakeCache.txt") == "" { // setup.py often runs CMake there
			return report.Setuptools
		}
	case strings.Contains(path, "/go-link-"), strings.Contains(path, "/go-build"):
		return report.Cgo
	}
	for _, folder := range fspath.Upwards(dir) {
		if fspath.Exists(filepath.Join(folder, "meson-private")) {
			return report.Meson
		}
		if fspath.Exists(filepath.Join(folder, "CMakeFiles")) && !isRunByPlainMakefile(dir) {
			return report.CMake
		}
	}
	switch {
	case getenv("CARGO_MANIFEST_DIR") != "" && !fspath.Exists(filepath.Join(dir, "Makefile")):
		return report.Cargo
	case getenv("MAKELEVEL") != "":
		return report.Make
	}
	return ""
}

// isRunByPlainMakefile is for a folder below a CMake build that has a makefile of its own.
func isRunByPlainMakefile(dir string) bool {
	return fspath.Exists(filepath.Join(dir, "Makefile")) && !fspath.Exists(filepath.Join(dir, "CMakeFiles"))
}
