package decision

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
)

func (b *Build) cmakeCache() string { return fspath.Text(filepath.Join(b.root(), "CMakeCache.txt")) }

// answerEntries names the entries of CMake's cache that can hold a false answer: a test's own "no",
// or a setting, whose default may have followed from it.
func (b *Build) answerEntries() (names []string) {
	for line := range strings.Lines(b.cmakeCache()) {
		name, typedValue, _ := strings.Cut(strings.TrimSpace(line), ":")
		kind, value, _ := strings.Cut(typedValue, "=")
		isNo := slices.Contains([]string{"", "0", "OFF", "FALSE", "NO"}, strings.ToUpper(value))
		if !strings.HasPrefix(name, "CMAKE_") && (kind == "BOOL" || kind == "STRING" || (kind == "INTERNAL" && isNo)) {
			names = append(names, name)
		}
	}
	return names
}

// cmakeSettings names what the cache held before this configure, and what its command line sets.
// It is nil if a preset or a script sets more.
func (b *Build) cmakeSettings() []string {
	names := append([]string{}, b.answerEntries()...)
	for _, caller := range lists.Filter(proc.Callers(), func(c proc.Caller) bool { return c.Name == "cmake" }) {
		for _, word := range caller.Words {
			if lists.AnyStarts(word, "--preset", "-C") {
				return nil
			}
			if end := strings.IndexAny(word, ":="); end > 0 {
				names = append(names, strings.TrimPrefix(word[:end], "-D"))
			}
		}
	}
	return names
}

// forgetAnswers returns the options that make CMake ask again, and keep what the user has set.
func (b *Build) forgetAnswers(answer falseAnswer) []string {
	names := lists.Without(b.answerEntries(), func(name string) bool { return slices.Contains(answer.Settings, name) })
	return lists.Map(names, func(name string) string { return "-U" + name })
}

// hasUnloggedFailure reports whether a plain try_compile has failed in a CUDA project.
// CMake before 3.26 does not log why.
func (b *Build) hasUnloggedFailure() bool {
	cache := b.cmakeCache()
	hasFailed := func(entry string) bool {
		line, _, _ := strings.Cut(entry, "\n")
		return strings.HasSuffix(line, "=FALSE")
	}
	mayBeNvccs := b.toolkit() != hostCompilers && strings.Contains(cache, "\nCMAKE_CUDA_COMPILER:")
	return mayBeNvccs && slices.ContainsFunc(strings.Split(cache, "//Result of TRY_COMPILE\n")[1:], hasFailed)
}
