package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// hint tells of a set-up that cannot be what the user meant. words is the shim's argv.
func (j *job) hint(words []string) {
	switch filepath.Base(words[0]) {
	case activate.LdShim:
		if j.tool.Grammar == command.LD && len(j.args) == len(words)-1 &&
			slices.ContainsFunc(j.args, func(word string) bool { return command.IsSource(word) || strings.HasPrefix(word, "-Wl,") }) {
			say(report.Line(`ld-shim alone means ld, and this is a compiler's command; name the compiler, as in CC="ld-shim gcc"`))
		}
	case activate.NvccShim:
		if j.original.Step() == command.Compile && strings.Contains(j.original.Output(), "CMakeFiles/") && !activate.IsOwnLauncher(words[0]) {
			j.hintAtCMakeHook()
		}
	}
}

// hintAtCMakeHook speaks once in each build folder whose links no shim will see.
func (j *job) hintAtCMakeHook() {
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
