package activate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// launcherVariables all get nvcc-shim. CMake would take a command that starts with ld-shim for
// the linker's own, and then detect no implicit libraries or system folders.
var launcherVariables = [...]string{
	"CMAKE_CUDA_COMPILER_LAUNCHER", "CMAKE_C_LINKER_LAUNCHER", "CMAKE_CXX_LINKER_LAUNCHER", "CMAKE_CUDA_LINKER_LAUNCHER", "CMAKE_Fortran_LINKER_LAUNCHER",
}

// Variables names all that activation sets.
func Variables() []string { return append([]string{"PATH"}, launcherVariables[:]...) }

// Activated returns the environment with these shims in it, in place of any others.
func (f *Folder) Activated(env process.Environment) process.Environment {
	env = Deactivated(env)
	env = env.With("PATH", f.Bin()+":"+SearchPath(env))
	for _, launcher := range launcherVariables {
		if path := filepath.Join(f.data, "bin", NvccShim); !strings.Contains(path, ";") {
			env = env.With(launcher, strings.TrimSuffix(path+";"+env.Get(launcher), ";"))
		}
	}
	return env
}

// Deactivated undoes Activated.
func Deactivated(env process.Environment) process.Environment {
	env = ForTool(env)
	for _, launcher := range launcherVariables {
		first, rest, _ := strings.Cut(env.Get(launcher), ";")
		switch {
		case !IsOwnLauncher(first):
		case rest == "":
			env = env.Without(launcher)
		default:
			env = env.With(launcher, rest)
		}
	}
	return env
}

// IsOwnLauncher reports whether the path is one of the launchers that activation sets.
func IsOwnLauncher(path string) bool {
	return IsShim(filepath.Base(path)) && strings.HasSuffix(filepath.Dir(path), "/linkshim/bin") &&
		toolchain.Exists(filepath.Join(filepath.Dir(path), "..", hookName))
}

// ForTool returns the environment for a real tool, from which no call leads to a second shim.
func ForTool(env process.Environment) process.Environment {
	env = withoutMakeHook(env)
	for i, entry := range env {
		if !MayMention(entry) {
			continue
		}
		if dirs, isPath := strings.CutPrefix(entry, "PATH="); isPath {
			env[i] = "PATH=" + strings.Join(slices.DeleteFunc(strings.Split(dirs, ":"), IsShimFolder), ":")
		} else if !strings.HasPrefix(entry, "_=") {
			env[i] = Unmirror(entry)
		}
	}
	return env
}

// SearchPath is PATH, or what the C library takes when that is unset.
func SearchPath(env process.Environment) string {
	if path, set := env.Lookup("PATH"); set {
		return path
	}
	return "/bin:/usr/bin"
}
