package diagnose

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

func (b *Build) hasWritten(path ...string) bool {
	info, err := os.Stat(filepath.Join(path...))
	return err == nil && info.ModTime().After(b.started)
}

// cmakeFailure reads the folder that this build has configured. CMake saves its cache even after an error.
func (b *Build) cmakeFailure() *engine.Finding {
	dirs := append(lists.Map(b.words, func(word string) string { return strings.TrimPrefix(word, "-B") }), ".", "build")
	for _, c := range b.calls {
		dirs = append(dirs, string(buildsystem.Nearest(c.Dir, buildsystem.Folder.IsCMake)))
	}
	dir, found := lists.Find(dirs, func(dir string) bool { return b.hasWritten(dir, "CMakeFiles", "cmake.check_cache") })
	if !found {
		return nil
	}
	cache := buildsystem.Folder(dir).Cache()
	source := cache["CMAKE_HOME_DIRECTORY"]
	requires := func(module string) bool {
		return len(grep(source, cmakeFiles, `(?i:find_package)\s*\(\s*`+module+`\s.*REQUIRED`)) > 0
	}
	// check_language, which may fail without harm, leaves a bare NOTFOUND.
	lacksNvcc := cache["CMAKE_CUDA_COMPILER"] == "CMAKE_CUDA_COMPILER-NOTFOUND" ||
		(strings.HasSuffix(cache["CUDAToolkit_NVCC_EXECUTABLE"], "NOTFOUND") && requires("CUDAToolkit")) ||
		(cache["CUDA_64_BIT_DEVICE_CODE"] != "" && !fspath.Exists(cache["CUDA_NVCC_EXECUTABLE"]) && requires("CUDA"))
	if lacksNvcc {
		return b.cmakeLacksNvcc(source, cache)
	}
	if !fspath.Exists(filepath.Join(dir, "cmake_install.cmake")) { // it did not get to generating
		usesCUDA := len(grep(source, cmakeFiles, `(?i:enable_language|project|LANGUAGES)\b.*\bCUDA\b`)) > 0
		if !usesCUDA || len(grep(dir, `^CMakeCUDACompiler\.cmake$`, `CMAKE_CUDA_COMPILER_WORKS TRUE`)) > 0 {
			return nil
		}
		return b.absentInCMake(source, cache, "CMAKE_CUDA_COMPILER")
	}
	// A missing target ends up in the makefiles' link lines, while Ninja's file is not written at all.
	stoppedNinja := strings.HasPrefix(cache["CMAKE_GENERATOR"], "Ninja") && !b.hasWritten(dir, "build.ninja")
	if stoppedNinja || len(grep(dir, `^link\.txt$`, `-lCUDA::`)) > 0 {
		return b.findAbsentTarget(source, cache)
	}
	return nil
}

// findAbsentTarget finds a target that the project uses without asking whether it exists. cache is nil before it is configured.
func (b *Build) findAbsentTarget(source string, cache map[string]string) *engine.Finding {
	nvcc := cmp.Or(cache["CUDAToolkit_NVCC_EXECUTABLE"], cache["CMAKE_CUDA_COMPILER"], "nvcc")
	for _, at := range grep(source, cmakeFiles, `\bCUDA::`) {
		for _, rest := range strings.Split(at.text, "CUDA::")[1:] {
			name := capture(`^(\w*)`, rest)
			isAbsent := strings.HasSuffix(cache["CUDA_"+name+"_LIBRARY"], "NOTFOUND")
			if retired := toolchain.RetirementOf(name); retired != nil && !isAbsent {
				isAbsent = !b.releaseOf(nvcc).Before(dotted.Parse(retired.Release)) && b.releaseOf(nvcc).IsKnown()
			}
			if isAbsent && len(grep(source, cmakeFiles, `TARGET\s+CUDA::`+name+`\b`)) == 0 {
				return b.absentTarget(at.String(), name)
			}
		}
	}
	return nil
}

func (b *Build) absentTarget(where, name string) *engine.Finding {
	retired := toolchain.RetirementOf(name)
	if retired == nil {
		install := toolchain.HowToInstall(name, b.releaseOf("nvcc"))
		return cause("cmake-target", install, "%s links CUDA::%s, which the toolkit lacks", where, name)
	}
	fix := "take CUDA::" + name + " out, and " + retired.Instead
	if name == "nvToolsExt" {
		fix = "write CUDA::nvtx3 in its place (CMake 3.25 or later), and " + retired.Instead
	}
	return cause("cmake-target", fix, "%s links CUDA::%s, and %s", where, name, retired)
}

var toolkitVariables = []string{"CMAKE_CUDA_COMPILER", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"}

func (b *Build) cmakeLacksNvcc(source string, cache map[string]string) *engine.Finding {
	return cmp.Or(b.absentInCMake(source, cache, toolkitVariables...), b.NvccOffPath("CMake"))
}

// absentInCMake finds one of the variables that names a toolkit which is not there.
func (b *Build) absentInCMake(source string, cache map[string]string, variables ...string) *engine.Finding {
	rootOf := func(value string) string { return strings.TrimSuffix(value, "/bin/nvcc") }
	isAbsent := func(value string) bool { return filepath.IsAbs(value) && !fspath.Exists(rootOf(value)+"/bin/nvcc") }
	for _, name := range variables {
		setting := `(?i:set)\s*\(\s*` + name + `\s+"?(/[^\s")$]+)[\s")]`
		for _, at := range grep(source, cmakeFiles, setting) {
			if value := capture(setting, at.text); isAbsent(value) && !strings.Contains(at.file, "/CMakeFiles/") {
				if !strings.Contains(at.text, "CACHE") || strings.Contains(at.text, "FORCE") { // it overrules any -D
					return b.absentToolkit(at, rootOf(value), "", "")
				}
				return b.absentToolkit(at, rootOf(value), "configure with", "-D"+name+"="+value)
			}
		}
		inEnvironment := strings.Replace(name, "CMAKE_CUDA_COMPILER", "CUDACXX", 1)
		if value := cache[name]; isAbsent(value) && !fspath.Exists(value) {
			return cause("absent-toolkit", "configure with -U"+name+" and without -D"+name, "%s is %s, which does not exist", name, value)
		}
		if value := b.env.Get(inEnvironment); isAbsent(value) && !fspath.Exists(strings.Fields(value)[0]) {
			return cause("absent-toolkit", "unset "+inEnvironment, "%s is %s, which does not exist", inEnvironment, value)
		}
	}
	return nil
}
