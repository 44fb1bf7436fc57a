package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsProbe reports whether the command, run in dir, is a build system's test of what works.
// Repairing one would give the build a wrong answer.
func (c *Command) IsProbe(dir string) bool {
	output := c.Output()
	name := filepath.Base(output)
	if output == os.DevNull || strings.Contains(output, "cmTC_") || isConftest(name) {
		return true
	}
	for _, path := range [...]string{dir + "/", output} {
		for _, mark := range probeFolders {
			if strings.Contains(path, mark) {
				return true
			}
		}
	}
	return slices.ContainsFunc(c.args, func(a Arg) bool {
		isAutoconfs := strings.Contains(a.value, "conftest") && isConftest(filepath.Base(a.value))
		isGos := strings.HasSuffix(a.value, "/trivial.c") && strings.Contains(a.value, "/go-link-")
		return a.role == Input && (isAutoconfs || isGos || a.value == "__cmake_determine_cuda")
	})
}

func isConftest(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "lib"), "conftest")
}

var probeFolders = [...]string{
	"CMakeFiles/CMakeTmp/", "CMakeScratch/TryCompile-", "/CompilerIdC/", "/CompilerIdCXX/", "/CompilerIdCUDA/",
	"/CompilerIdFortran/", "_CMakeLTOTest-", "CMakeFiles/FortranCInterface/", "meson-private/", "/.conf_check_", ".sconf_temp/",
	"/ffconf.", "/flag_check",
}
