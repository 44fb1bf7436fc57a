package decision

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

// configured is a folder in which CMake, meson or autoconf keeps its answers. The empty one has no files.
type configured string

const (
	mesonsFolder = "meson-private"
	cmakesLog    = "CMakeFiles/CMakeConfigureLog.yaml"
)

func configuredAt(dir string) configured {
	if c := configured(dir); c.has(mesonsFolder) || c.has("config.log") || c.isCMakes() {
		return c
	}
	return ""
}

func isConfigured(dir string) bool { return configuredAt(dir) != "" }

func (c configured) path(name string) string {
	if c == "" {
		return ""
	}
	return filepath.Join(string(c), name)
}

func (c configured) has(name string) bool { return fspath.Exists(c.path(name)) }

func (c configured) isCMakes() bool { return !c.firstConfigured().IsZero() }

// firstConfigured is when CMake last started with an empty cache. It is zero for other systems.
func (c configured) firstConfigured() time.Time {
	for _, version := range fspath.Names(c.path("CMakeFiles")) {
		if name := filepath.Join("CMakeFiles", version, "CMakeSystem.cmake"); version[0] <= '9' && c.has(name) {
			return modified(c.path(name))
		}
	}
	return time.Time{}
}

func (c configured) lastConfigured() time.Time {
	return modified(c.path(lists.First([]string{"CMakeFiles/cmake.check_cache", mesonsFolder + "/coredata.dat", "config.log"}, c.has)))
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (c configured) logsShow(texts []string) bool {
	logs := []string{cmakesLog, "CMakeFiles/CMakeError.log", "meson-logs/meson-log.txt", "config.log"}
	return slices.ContainsFunc(logs, func(log string) bool { return lists.AnyIn(fspath.Text(c.path(log)), texts...) })
}

// hasUnloggedFailure reports whether a plain try_compile has failed in a CUDA project. CMake before 3.26 does not log why.
func (c configured) hasUnloggedFailure() bool {
	cache := fspath.Text(c.path("CMakeCache.txt"))
	hasFailed := func(entry string) bool {
		line, _, _ := strings.Cut(entry, "\n")
		return strings.HasSuffix(line, "=FALSE")
	}
	return !c.has(cmakesLog) && strings.Contains(cache, "\nCMAKE_CUDA_COMPILER:") &&
		slices.ContainsFunc(strings.Split(cache, "//Result of TRY_COMPILE\n")[1:], hasFailed)
}

// howToConfigureAgain ends in a command, where there is one. record is the file that remembers the false answer.
func (c configured) howToConfigureAgain(record string) string {
	const again = "configure again, now that the tests get this repair too"
	inFolder := again + ": " + quote.Words("cd", string(c))
	switch {
	case c.isCMakes(): // any entry of its cache may have followed from the answer
		source := activate.CMakeCache(string(c))["CMAKE_HOME_DIRECTORY"]
		return again + ", and add the options that you gave CMake before: " + quote.Words("rm", c.path("CMakeCache.txt")) +
			" && " + quote.Words("linkshim", "run", "--", "cmake", "-S", source, "-B", string(c))
	case c.has(mesonsFolder):
		return inFolder + " && linkshim run -- meson setup --wipe"
	case c.has("config.status"):
		return inFolder + " && rm -f config.cache && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	return again + ": repeat the project's configure step under linkshim run, if it has one, and build from clean; " +
		"if the project no longer has that test, delete " + record
}
