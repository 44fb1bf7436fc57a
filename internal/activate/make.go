package activate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/makefile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// CompilerPath lists folders where gcc and clang look for a linker before their own.
const CompilerPath = "COMPILER_PATH"

// runnerScript is in each folder of shims. make can only start it through the recipe's shell.
const runnerScript = `exec "${0%/*}/../../bin/` + Linkshim + `" recipe "$@"` + "\n"

// IsMake reports whether a name is that of GNU make.
func IsMake(name string) bool { return name == "make" || name == "gmake" }

// MakeEnvironment returns the environment for the real make. shim is the path of the running shim.
func MakeEnvironment(shim string, args []string, env process.Environment) process.Environment {
	env = withoutMakeHook(env) // each make of a recursive build is judged by its own makefiles
	folder, _, inside := splitFolder(shim)
	call := makefile.Invoked(args)
	if !inside || toolchain.Exists(filepath.Join(call.Dir, HookMarker)) {
		return env
	}
	return makefile.Hook{Runner: filepath.Join(folder, runnerName), Linkers: filepath.Join(folder, linkersDir)}.Add(call, env)
}

func withoutMakeHook(env process.Environment) process.Environment {
	env = slices.DeleteFunc(slices.Clone(env), makefile.IsHook)
	if !MayMention(env.Get(CompilerPath)) {
		return env
	}
	// gcc adds its own folders for the programs that it runs.
	if others := slices.DeleteFunc(filepath.SplitList(env.Get(CompilerPath)), InLinkersFolder); len(others) > 0 {
		return env.With(CompilerPath, strings.Join(others, ":"))
	}
	return env.Without(CompilerPath)
}

// InLinkersFolder reports whether a path is in the folder that COMPILER_PATH names. A shim there
// stands for its caller's own linker, and not for the one on PATH.
func InLinkersFolder(path string) bool {
	_, rest, inside := splitFolder(path)
	return inside && strings.HasPrefix(rest, "/"+linkersDir)
}
