package doctor

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// buildFolder tells which steps of a CMake folder meet a shim without any activation.
func (d *doctor) buildFolder(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, "CMakeCache.txt"))
	if err != nil {
		return fmt.Errorf("%s is not a CMake build folder: %w", report.Quote(dir), err)
	}
	cache := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if entry, value, found := strings.Cut(strings.TrimRight(line, "\r\n"), "="); found {
			name, _, _ := strings.Cut(entry, ":")
			cache[name] = value
		}
	}
	cure := report.Quote("linkshim", "run", "--", "cmake", dir)
	hooked := toolchain.Exists(filepath.Join(dir, activate.HookMarker)) && strings.Contains(string(text), "/linkshim/hook.cmake")
	launches := func(variable string) bool {
		first, _, _ := strings.Cut(cache[variable], ";")
		return activate.IsShim(filepath.Base(first))
	}
	isShim := func(variable string) bool { return activate.MayMention(cache[variable]) }
	for _, step := range []struct {
		name            string
		exists, covered bool
	}{
		{"CUDA compiles", cache["CMAKE_CUDA_COMPILER"] != "", launches("CMAKE_CUDA_COMPILER_LAUNCHER") || isShim("CMAKE_CUDA_COMPILER")},
		{"device links", cache["CMAKE_CUDA_COMPILER"] != "" || cache["CUDA_NVCC_EXECUTABLE"] != "", isShim("CMAKE_CUDA_COMPILER")},
		{"links of CUDA-only targets", cache["CMAKE_CUDA_COMPILER"] != "", isShim("CMAKE_CUDA_COMPILER")},
		{"C++ links", cache["CMAKE_CXX_COMPILER"] != "", launches("CMAKE_CXX_LINKER_LAUNCHER") || isShim("CMAKE_CXX_COMPILER")},
		{"C links", cache["CMAKE_C_COMPILER"] != "", launches("CMAKE_C_LINKER_LAUNCHER") || isShim("CMAKE_C_COMPILER")},
	} {
		switch {
		case !step.exists:
		case step.covered || hooked:
			d.tell("CMake", "%s are covered", step.name)
		default:
			d.problem("CMake", cure, "%s are not covered", step.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(cache)) {
		first, _, _ := strings.Cut(cache[name], ";")
		if strings.Contains(first, "/linkshim/") && (strings.HasSuffix(name, "_LAUNCHER") || strings.HasSuffix(first, "hook.cmake")) && !toolchain.Exists(first) {
			d.problem("CMake", cure, "%s names %s, which is gone", name, first)
		}
		if filepath.Base(first) == activate.LdShim {
			d.problem("CMake", report.Quote("rm", filepath.Join(dir, "CMakeCache.txt"))+"  # then configure with nvcc-shim, or under linkshim run",
				"%s is ld-shim, which CMake takes for the linker, so it detects no system library folders", name)
		}
		if isShim(name) && strings.HasSuffix(name, "_COMPILER") && strings.Contains(cache[name+"_LAUNCHER"], "ccache") {
			d.problem("ccache", report.Quote("linkshim", "run", "--", "cmake", "-D"+name+"="+activate.Unmirror(cache[name]), dir),
				"%s is a shim, so ccache does not notice when the compiler behind it is upgraded", name)
		}
	}
	return nil
}
