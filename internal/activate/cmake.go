package activate

import (
	_ "embed" // for the CMake files
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
)

const (
	hookName      = "hook.cmake"
	configureName = "configure.cmake"
)

// HookMarker is the file, in a build folder, that shows that the hook has run there.
const HookMarker = "CMakeFiles/linkshim-hook"

//go:embed hook.cmake
var hookText string

//go:embed configure.cmake
var configureText string

func installLauncher(self, data string) error {
	if err := os.MkdirAll(filepath.Join(data, "bin"), 0o700); err != nil {
		return err
	}
	return errors.Join(
		copyProgram(self, filepath.Join(data, "bin", Linkshim)),
		copyProgram(filepath.Join(filepath.Dir(self), NvccShim), filepath.Join(data, "bin", NvccShim)),
		renameio.WriteFile(filepath.Join(data, hookName), []byte(hookText), 0o600),
		renameio.WriteFile(filepath.Join(data, configureName), []byte(configureText), 0o600),
	)
}

// CMakeCall returns the arguments and the environment for the real cmake. A configure step must
// not see the shims, or it would remember their paths; it gets the hook instead. shim is the
// path of the running shim.
func CMakeCall(shim string, args []string, env process.Environment, hook bool) ([]string, process.Environment) {
	has := func(options ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			return slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(arg, option) })
		})
	}
	if len(args) == 0 || slices.Contains([]string{"--build", "--install", "--open", "-E"}, args[0]) || has("-P") {
		return args, env
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = Unmirror(arg)
	}
	data, known := dataFolderOf(shim)
	script := filepath.Join(data, configureName)
	// meson reads the trace of a CMake project, and should not find ours in it.
	if hook && known && toolchain.Exists(script) &&
		!has("--version", "-version", "--help", "-help", "-h", "-N", "--trace", "--workflow", "--list-presets", "--find-package", "--system-information", "--print-config-dir", "-usage", "/V", "/?") && !slices.Contains(args, "-H") {
		// The launcher variables would take the place of a project's own defaults, and the hook does their work.
		return append(args, "-C", script), Deactivated(env)
	}
	return args, ForTool(env)
}

// dataFolderOf returns DATA for a shim on PATH, and for the launcher, which the hook puts in front
// of an external project's cmake.
func dataFolderOf(shim string) (data string, known bool) {
	if IsOwnLauncher(shim) {
		return filepath.Dir(filepath.Dir(shim)), true
	}
	folder, _, inside := splitFolder(shim)
	return filepath.Dir(filepath.Dir(folder)), inside
}

// BuildFolderOf returns the CMake build folder that a folder lies in, or "".
func BuildFolderOf(dir string) string { return toolchain.NearestWith(dir, "CMakeCache.txt") }
