package decision

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
	"github.com/linkshim/linkshim/internal/quote"
)

// failedProbe is a configure test that said no because of a fault of the whole build.
type failedProbe struct {
	Fault
	Source string // a digest of what it compiled
	Time   time.Time
	// Settings names the entries of CMake's cache that cannot follow from the answer.
	Settings []string
}

// ProbeFailed records that a probe of this source has failed for a fault that is not decided.
func (b *Build) ProbeFailed(f Fault, source []byte) {
	p := failedProbe{Fault: f, Source: digest(string(source)), Time: time.Now(), Settings: b.cmakeSettings()}
	b.save("probe", digest(p.Fault, p.Source), p)
}

// ProbeAskedAgain records that a source has been compiled with the build's decisions in force.
// CMake asks again only what its cache lacks. Other systems start from the beginning.
func (b *Build) ProbeAskedAgain(source []byte, isProbe bool) {
	for _, r := range load[failedProbe](b, "probe") {
		if r.value.Source == digest(string(source)) || (isProbe && cmakeSystemFile(b.root()) == "") {
			_ = os.Remove(r.path)
		}
	}
}

// HowToReconfigure is empty unless the build holds a probe's answer that is false once the fault is cured.
func (b *Build) HowToReconfigure(f Fault) string {
	root := b.root()
	var firstConfigured time.Time
	if info, err := os.Stat(cmakeSystemFile(root)); err == nil {
		firstConfigured = info.ModTime()
	}
	failed, found := lists.Find(load[failedProbe](b, "probe"), func(r record[failedProbe]) bool {
		return f.includes(r.value.Fault) && r.value.Time.After(firstConfigured)
	})
	const again = "configure again, now that the tests get this repair too: "
	switch {
	case !found:
		return ""
	case !firstConfigured.IsZero():
		return again + quote.Words(slices.Concat([]string{"linkshim", "run", "--", "cmake"}, b.forgetNegatives(failed.value), []string{root})...)
	case fspath.Exists(filepath.Join(root, "meson-private")):
		return again + quote.Words("cd", root) + " && linkshim run -- meson setup --wipe"
	case fspath.Exists(filepath.Join(root, "config.status")):
		return again + quote.Words("cd", root) + " && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	return again + "repeat the project's configure step under linkshim run, if it has one, and build from clean"
}

// cmakeSystemFile returns the file that CMake writes as it first configures a folder, or "".
func cmakeSystemFile(dir string) string {
	for _, version := range fspath.Names(filepath.Join(dir, "CMakeFiles")) {
		path := filepath.Join(dir, "CMakeFiles", version, "CMakeSystem.cmake")
		if version[0] <= '9' && fspath.Exists(path) {
			return path
		}
	}
	return ""
}

// negativeEntries names the entries of CMake's cache that say no, apart from its own.
func (b *Build) negativeEntries() (names []string) {
	cache, _ := os.ReadFile(filepath.Join(b.root(), "CMakeCache.txt"))
	for line := range strings.Lines(string(cache)) {
		name, typedValue, _ := strings.Cut(strings.TrimSpace(line), ":")
		kind, value, _ := strings.Cut(typedValue, "=")
		isNo := slices.Contains([]string{"", "0", "OFF", "FALSE", "NO"}, strings.ToUpper(value))
		if isNo && (kind == "INTERNAL" || kind == "BOOL") && !strings.HasPrefix(name, "CMAKE_") {
			names = append(names, name)
		}
	}
	return names
}

// cmakeSettings names what the cache held before this configure, and what its command line sets.
func (b *Build) cmakeSettings() []string {
	names := b.negativeEntries()
	for _, caller := range proc.Callers() {
		for _, word := range caller.Words {
			if end := strings.IndexAny(word, ":="); end > 0 && caller.Name == "cmake" {
				names = append(names, strings.TrimPrefix(word[:end], "-D"))
			}
		}
	}
	return names
}

// forgetNegatives returns the options that make CMake ask again, and keep what the user has set.
// An option goes too, since its default may have been the answer.
func (b *Build) forgetNegatives(p failedProbe) (options []string) {
	for _, name := range b.negativeEntries() {
		if !slices.Contains(p.Settings, name) {
			options = append(options, "-U"+name)
		}
	}
	return options
}
