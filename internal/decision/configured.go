package decision

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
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

// cmakeOptions returns the settings that a CMake above this process was given.
func cmakeOptions() (options []string) {
	words := lists.First(proc.Callers(), func(c proc.Caller) bool { return c.Name == "cmake" && !slices.Contains(c.Words, "-E") }).Words
	names := []string{"-D", "-G", "--preset", "--toolchain"}
	for i := 1; i < len(words); i++ {
		if lists.AnyStarts(words[i], names...) || slices.Contains(names, words[i-1]) {
			options = append(options, words[i])
		}
	}
	return options
}

// howToConfigureAgain ends in a command, where there is one. record is the file that remembers the false answer.
func (a falseAnswer) howToConfigureAgain(record string) string {
	c := a.Folder
	const again = "configure again, now that the tests get this repair too"
	inFolder := again + ": " + quote.Words("cd", string(c))
	switch {
	case c.IsCMake(): // any entry of its cache may have followed from the answer
		cmake := append([]string{"linkshim", "run", "--", "cmake", "-S", c.Source(), "-B", string(c)}, a.CMakeOptions...)
		emptyCache := quote.Words("rm", c.Path("CMakeCache.txt"))
		return again + ", with any other options that you gave CMake: " + emptyCache + " && " + quote.Words(cmake...)
	case c.IsMeson():
		return inFolder + " && linkshim run -- meson setup --wipe"
	case c.Has("config.status"):
		return inFolder + " && rm -f config.cache && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	return again + ": repeat the project's configure step under linkshim run, if it has one, and build from clean; " +
		"if the project no longer has that test, delete " + record
}
