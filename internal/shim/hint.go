package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Hints at set-ups that cannot be what the user meant.

// hintAtCompilerName speaks up for CC=ld-shim. words is the shim's argv.
func (c *call) hintAtCompilerName(words []string) {
	if c.tool.Grammar == command.LD && filepath.Base(words[0]) == activate.LdShim && len(c.args) == len(words)-1 &&
		slices.ContainsFunc(c.args, func(word string) bool { return isCompiled(word) || strings.HasPrefix(word, "-Wl,") }) {
		say(report.Line(`ld-shim alone means ld, and this is a compiler's command; name the compiler, as in CC="ld-shim gcc"`))
	}
}

func isCompiled(path string) bool {
	return command.IsSource(path) && objfile.Identify(path).Kind == objfile.Text
}

// hintAtCMakeHook speaks once in each build folder whose links no shim will see.
func (j *job) hintAtCMakeHook(shim string) {
	if filepath.Base(shim) != activate.NvccShim || j.original.Step() != command.Compile ||
		!strings.Contains(j.original.Output(), "CMakeFiles/") || activate.IsOwnLauncher(shim) {
		return
	}
	build := activate.BuildFolderOf(j.dir)
	if build == "" || j.settings.Quiet || toolchain.Exists(filepath.Join(build, activate.HookMarker)) ||
		slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), activate.IsShimFolder) {
		return
	}
	if marker, err := os.OpenFile(filepath.Join(build, "CMakeFiles", "linkshim-hinted"), os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_ = marker.Close()
		say(report.Line(`a compiler launcher never sees a link; to repair links too, configure with ` +
			`-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="$(linkshim cmake)" (before CMake 3.24, -DCMAKE_PROJECT_INCLUDE)`))
	}
}
