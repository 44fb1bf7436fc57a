package shim

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/proc"
	"github.com/linkshim/linkshim/internal/report"
)

// buildSystemOf tells which build system has issued a command. One may run another, so the
// innermost counts. CMake and meson show by their folders, since make or ninja runs their commands.
func buildSystemOf(dir string) report.BuildSystem {
	hasOwnMakefile := fspath.Exists(filepath.Join(dir, "Makefile")) && !fspath.Exists(filepath.Join(dir, "CMakeFiles"))
	generator := report.BuildSystem("")
	if fspath.NearestWith(dir, "meson-private") != "" {
		generator = report.Meson
	} else if activate.BuildFolderOf(dir) != "" || strings.Contains(dir, "/CMakeFiles/") {
		generator = report.CMake
	}
	for _, caller := range proc.Callers() {
		switch name := caller.Name; {
		case caller.IsMake():
			if hasOwnMakefile {
				return report.Make
			}
			return cmp.Or(generator, report.Make)
		case name == "ninja" && generator != "":
			return generator
		case name == "ninja" && fspath.Exists(filepath.Join(dir, "lock")): // PyTorch holds this file while it builds
			return report.TorchLoad
		case name == "cargo" || name == "rustc":
			return report.Cargo
		case name == "go":
			return report.Cgo
		case strings.HasPrefix(name, "python") && runsSetuptools(caller.Words):
			return report.Setuptools
		}
	}
	return generator
}

// runsSetuptools knows setup.py, and the script by which pip and build call a project's back end.
func runsSetuptools(words []string) bool {
	line := strings.Join(words, " ")
	return strings.Contains(line, "setup.py") || strings.Contains(line, "_in_process.py") || strings.Contains(line, "setuptools")
}
