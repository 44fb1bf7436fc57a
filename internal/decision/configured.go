package decision

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/procfs"
	"github.com/linkshim/linkshim/internal/quote"
)

func isConfigured(dir string) bool { return buildsystem.FolderAt(dir) != "" }

// MarkConfiguredUnderShim records that the build is being configured through linkshim. With a cache, CMake asks only a part again.
func (b *BuildState) MarkConfiguredUnderShim() {
	folder := buildsystem.FolderAt(b.root())
	b.save(b.root(), "log-size", "", fspath.Size(folder.Path(buildsystem.CMakeLog)))
	if !folder.Has("CMakeCache.txt") {
		b.save(b.root(), "watched", "", time.Time{})
	}
}

// probeFailedWithoutShim is for a build that was last configured without linkshim.
func (b *BuildState) probeFailedWithoutShim(showsFault func(line string) bool) bool {
	folder := buildsystem.FolderAt(b.root())
	configured := cmp.Or(folder.FirstConfigured(), folder.LastConfigured())
	for _, r := range load[time.Time](b, "watched", func() []string { return []string{b.root()} }) {
		if r.value.IsZero() && fspath.Modified(r.path).After(folder.FirstConfigured()) { // only a later step can know when it ended
			r.value = configured
			r.save()
		}
		if r.value.Equal(configured) {
			return slices.ContainsFunc(folder.LogLinesOfLaterRuns(b.logSizeAtLastSeenProbe(folder)), showsFault)
		}
	}
	return slices.ContainsFunc(folder.LogLines(), showsFault) || (b.toolkit() != hostCompilers && hasUnloggedFailure(folder))
}

// logSizeAtLastSeenProbe is how long CMake's log was when linkshim last saw one of its tests.
func (b *BuildState) logSizeAtLastSeenProbe(folder buildsystem.Folder) (size int64) {
	for _, r := range load[int64](b, "log-size", func() []string { return []string{b.root()} }) {
		if fspath.Modified(r.path).After(folder.FirstConfigured()) {
			size = max(size, r.value)
		}
	}
	return size
}

// showsIn reports whether a line of a log has one of the fault's errors, or misses a header of the folder that cures it.
func (d Decision) showsIn(line string) bool {
	line = plainQuotes(line)
	_, rest, isFatal := strings.Cut(line, "fatal error: ")
	header, _, _ := strings.Cut(strings.ReplaceAll(rest, ":", " "), " ")
	hasHeader := func(dir string) bool {
		return filepath.IsAbs(dir) && fspath.Exists(filepath.Join(dir, strings.Trim(header, "'")))
	}
	return lists.ContainsAny(line, lists.Map(d.Symptoms, plainQuotes)...) || (isFatal && slices.ContainsFunc(d.Cause, hasHeader))
}

// plainQuotes is for autoconf, which runs its tests in the C locale.
func plainQuotes(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(text, "‘", "'"), "’", "'"))
}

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

// cmakeSettings returns what a CMake above this process was given to fill its cache with.
func cmakeSettings() (options, variables []string) {
	cmake := lists.First(procfs.Ancestors(), func(c procfs.Ancestor) bool { return c.Name == "cmake" && !slices.Contains(c.Words, "-E") })
	for i := 1; i < len(cmake.Words); i++ {
		switch word, before := cmake.Words[i], cmake.Words[i-1]; {
		case before == "-C":
			options = append(options, "-C", fspath.JoinUnlessAbs(cmake.WorkingFolder(), word))
		case strings.HasPrefix(word, "-C") && word != "-C":
			options = append(options, "-C", fspath.JoinUnlessAbs(cmake.WorkingFolder(), word[2:]))
		case lists.HasAnyPrefix(word, "-D", "--preset", "--toolchain"), slices.Contains([]string{"-D", "--preset", "--toolchain"}, before):
			options = append(options, word)
		}
	}
	return options, lists.Filter(cmake.Environment(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isCMakes := strings.HasPrefix(name, "CMAKE_") && !strings.HasSuffix(name, "_LAUNCHER")
		return isCMakes || slices.Contains(strings.Fields("CC CXX CUDACXX CUDAHOSTCXX CUDAARCHS CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS"), name)
	})
}

// howToConfigureAgain ends in a command, where there is one. record is the file that remembers the false answer.
func (b *BuildState) howToConfigureAgain(a staleProbeResult, record string) string {
	c := a.Folder
	again := "configure again, now that the tests get this repair too"
	inFolder := again + ": " + quote.Words("cd", string(c))
	switch {
	case b.pythonProject() != nil:
		return again + ": repeat your command"
	case c.IsCMake(): // any entry of its cache may have followed from the answer
		cmake := []string{"linkshim", "run", "--", "cmake", "-S", c.SourceDir(), "-B", string(c), "-G", c.Cache()["CMAKE_GENERATOR"]}
		if len(a.CMakeVariables) > 0 {
			cmake = slices.Concat([]string{"env"}, a.CMakeVariables, cmake)
		}
		cmake = append(cmake, a.CMakeOptions...)
		emptyCache := quote.Words("rm", c.Path("CMakeCache.txt"))
		return again + ", with any other options that you gave CMake: " + emptyCache + " && " + quote.Words(cmake...)
	case c.IsMeson():
		return inFolder + " && linkshim run -- meson setup --wipe"
	case c.Has("config.status"):
		if cache := c.AutoconfCache(); cache != "" {
			inFolder += " && " + quote.Words("rm", "-f", cache)
		}
		return inFolder + " && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	again += ": repeat the project's configure step under linkshim run, if it has one, and build from clean"
	if record != "" {
		again += "; if the project no longer has that test, delete " + record
	}
	return again
}
