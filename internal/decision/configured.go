package decision

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/quote"
)

func isConfigured(dir string) bool { return buildsystem.FolderAt(dir) != "" }

// hasUnloggedFailure reports whether a plain try_compile has failed in a CUDA project. CMake before 3.26 does not log why.
func hasUnloggedFailure(c buildsystem.Folder) bool {
	cache := fspath.Text(c.Path("CMakeCache.txt"))
	hasFailed := func(entry string) bool {
		line, _, _ := strings.Cut(entry, "\n")
		return strings.HasSuffix(line, "=FALSE")
	}
	return !c.Has(buildsystem.CMakeLog) && strings.Contains(cache, "\nCMAKE_CUDA_COMPILER:") &&
		slices.ContainsFunc(strings.Split(cache, "//Result of TRY_COMPILE\n")[1:], hasFailed)
}

// howToConfigureAgain ends in a command, where there is one. record is the file that remembers the false answer.
func howToConfigureAgain(c buildsystem.Folder, record string) string {
	const again = "configure again, now that the tests get this repair too"
	inFolder := again + ": " + quote.Words("cd", string(c))
	switch {
	case c.IsCMake(): // any entry of its cache may have followed from the answer
		return again + ", and add the options that you gave CMake before: " + quote.Words("rm", c.Path("CMakeCache.txt")) +
			" && " + quote.Words("linkshim", "run", "--", "cmake", "-S", c.Source(), "-B", string(c))
	case c.IsMeson():
		return inFolder + " && linkshim run -- meson setup --wipe"
	case c.Has("config.status"):
		return inFolder + " && rm -f config.cache && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	return again + ": repeat the project's configure step under linkshim run, if it has one, and build from clean; " +
		"if the project no longer has that test, delete " + record
}
