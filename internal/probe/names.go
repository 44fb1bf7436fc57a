// Package probe recognises a build system's test of what works. Repairing one would give the build
// a wrong answer.
package probe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
)

// Is reports whether the command, run by this process in dir, is a probe.
func Is(cmd *command.Command, dir string) bool {
	return IsByName(cmd, dir) || hasThrowawayInput(cmd, dir) || isSilenced()
}

// IsByName knows the files and folders that the common build systems use for their probes.
func IsByName(cmd *command.Command, dir string) bool {
	output := cmd.Output()
	if output == os.DevNull || strings.Contains(output, "cmTC_") || isConftest(output) {
		return true
	}
	isInFolder := func(mark string) bool { return strings.Contains(dir+"/", mark) || strings.Contains(output, mark) }
	if slices.ContainsFunc(probeFolders[:], isInFolder) {
		return true
	}
	for a := range cmd.All() {
		path := a.Value()
		isGos := strings.HasSuffix(path, "/trivial.c") && strings.Contains(path, "/go-link-")
		if a.Role() == command.Input && (isConftest(path) || isGos || path == "__cmake_determine_cuda") {
			return true
		}
	}
	return false
}

func isConftest(path string) bool {
	return strings.Contains(path, "conftest") && strings.HasPrefix(strings.TrimPrefix(filepath.Base(path), "lib"), "conftest")
}

var probeFolders = [...]string{
	"CMakeFiles/CMakeTmp/", "CMakeScratch/TryCompile-", "/CompilerIdC/", "/CompilerIdCXX/", "/CompilerIdCUDA/",
	"/CompilerIdFortran/", "_CMakeLTOTest-", "CMakeFiles/FortranCInterface/", "meson-private/", "/.conf_check_", ".sconf_temp/",
	"/ffconf.", "/flag_check",
}
