package doctor

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/quote"
)

type cmakeCache map[string]string

// program is the first element of an entry's list.
func (c cmakeCache) program(name string) string {
	first, _, _ := strings.Cut(c[name], ";")
	return first
}

// buildFolder tells which steps of a CMake folder meet a shim when they are run from this shell.
func (d *doctor) buildFolder(dir string) {
	cache := cmakeCache(buildsystem.Folder(dir).Cache())
	namesHook := func(list string) bool { return slices.ContainsFunc(strings.Split(list, ";"), activate.IsCMakeHook) }
	hasHook := slices.ContainsFunc(slices.Collect(maps.Values(cache)), namesHook) && fspath.Exists(filepath.Join(dir, activate.CMakeMarker))
	for _, step := range []struct{ name, language, launcher string }{
		{"CUDA compiles", "CUDA", "CMAKE_CUDA_COMPILER_LAUNCHER"},
		{"device links", "CUDA", ""},
		{"links of CUDA-only targets", "CUDA", ""},
		{"C++ links", "CXX", "CMAKE_CXX_LINKER_LAUNCHER"},
		{"C links", "C", "CMAKE_C_LINKER_LAUNCHER"},
	} {
		byFindCUDA := step.name == "device links" && cache["CUDA_NVCC_EXECUTABLE"] != ""
		compiler := cache["CMAKE_"+step.language+"_COMPILER"]
		hasShim := hasHook || activate.IsShim(filepath.Base(cache.program(step.launcher))) || activate.HasShimPath(compiler)
		switch {
		case compiler == "" && !byFindCUDA:
		case hasShim, d.isActivated && (!fspath.IsExecutable(compiler) || isReached(compiler, d.env)):
			d.ok("CMake", "%s are covered", step.name)
		case d.isActivated:
			cure := quote.Words("cmake", dir) + ` -DCMAKE_PROJECT_INCLUDE="$(linkshim cmake)"`
			d.problem("CMake", cure, "%s are not covered: %s cannot be reached, because %s", step.name, compiler, whyUnreached(compiler))
		default:
			d.problem("CMake", activation, "%s are not covered in this shell, except under linkshim run", step.name)
		}
	}
	d.cacheEntries(dir, cache)
}

// cacheEntries finds entries that name linkshim and do harm. No cure configures the folder, since
// that may fail for reasons of its own.
func (d *doctor) cacheEntries(dir string, cache cmakeCache) {
	file := filepath.Join(dir, "CMakeCache.txt")
	startAgain := quote.Words("rm", "-r", file, filepath.Join(dir, "CMakeFiles")) + "  # then configure again"
	for _, name := range slices.Sorted(maps.Keys(cache)) {
		program := cache.program(name)
		if activate.IsCMakeHook(program) && fspath.Exists(program) {
			program = activate.LauncherOf(program)
		}
		isHookOrLauncher := activate.IsCMakeHook(program) || activate.IsCMakeLauncher(program)
		isShimAsCompiler := activate.HasShimPath(program) && strings.HasSuffix(name, "_COMPILER")
		switch {
		case isHookOrLauncher && !fspath.Exists(program):
			restore := "XDG_DATA_HOME=" + quote.Words(activate.DataHomeOf(program)) + " linkshim cmake"
			d.problem("CMake", restore, "%s names %s, which is gone", name, program)
		case isShimAsCompiler && !fspath.Exists(program):
			d.problem("CMake", startAgain, "%s names %s, which is gone", name, program)
		case filepath.Base(program) == activate.LdShim:
			d.problem("CMake", startAgain+", with nvcc-shim",
				"%s is ld-shim, which CMake takes for the linker, so it detects no system library folders", name)
		case isShimAsCompiler && strings.Contains(cache[name+"_LAUNCHER"], "ccache"):
			d.problem("ccache", startAgain+", without the folder of shims on PATH",
				"%s is a shim, so ccache does not notice when the compiler behind it is upgraded", name)
		}
	}
}
