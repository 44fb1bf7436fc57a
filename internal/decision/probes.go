package decision

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

// Probe tells one configure test from another, whose files have the same names or random ones.
type Probe struct {
	Source  string // a digest of what it compiles
	IsMakes bool   // make's $(shell) runs it
}

// NewProbe identifies the test of a source.
func NewProbe(source []byte, isMakes bool) Probe { return Probe{digest(string(source)), isMakes} }

// falseAnswer is a probe that said no because of a fault of the whole build.
type falseAnswer struct {
	Fault
	Probe     // zero if only the configure log shows it
	Given     time.Time
	Corrected time.Time // when it was asked again, if it has been
	// Settings names the entries of CMake's cache that cannot follow from the answer. It is nil if they are not known.
	Settings []string
}

// ProbeRan records that the build is being configured through linkshim.
func (b *Build) ProbeRan() { b.save(b.root(), "watched", "", time.Now()) }

// ProbeFailed records that a probe has failed for a fault that is not decided.
func (b *Build) ProbeFailed(f Fault, p Probe) {
	for _, folder := range b.probeFolders() {
		b.save(folder, "probe", digest(f, p), falseAnswer{Fault: f, Probe: p, Given: time.Now(), Settings: b.cmakeSettings()})
	}
}

// ProbeAskedAgain records that a source has been compiled with the build's decisions in force.
// CMake asks again only what its cache lacks. A script or a makefile starts from its beginning.
func (b *Build) ProbeAskedAgain(p Probe, isProbe bool) {
	startsAgain := isProbe && cmakeSystemFile(b.root()) == ""
	for _, r := range load[falseAnswer](b, "probe", b.probeFolders()) {
		if r.value.Corrected.IsZero() && (r.value.Source == p.Source || (startsAgain && r.value.IsMakes == p.IsMakes)) {
			r.value.Corrected = time.Now()
			r.save()
		}
	}
}

// HowToReconfigure is empty unless the build still goes by a probe's answer that is false once the fault is cured.
// symptoms is what the tool has printed about that fault.
func (b *Build) HowToReconfigure(d Decision, symptoms []string) string {
	if _, isDecided := b.Decided(d.Fault); !isDecided && b.unwatchedProbeFailed(symptoms) {
		b.save(b.root(), "probe", digest(d.Fault), falseAnswer{Fault: d.Fault, Given: time.Now()})
	}
	firstConfigured := modified(cmakeSystemFile(b.root()))
	for _, r := range load[falseAnswer](b, "probe", b.stepFolders()) {
		answer := r.value
		isSuperseded := answer.Given.Before(firstConfigured) || (answer.Source == "" && answer.Given.Before(b.lastConfigured()))
		if !d.includes(answer.Fault) || isSuperseded {
			continue
		}
		if answer.Corrected.IsZero() {
			b.decideIn(r.folder, d)
			return b.howToAskAgain(r)
		}
		if object := b.objectBuiltWith(answer); object != "" {
			return "build from clean, since " + object + " was compiled with the false answer"
		}
		_ = os.Remove(r.path)
	}
	return ""
}

// objectBuiltWith returns an object that was made while a false answer held, or "". CMake and meson rebuild those themselves.
func (b *Build) objectBuiltWith(answer falseAnswer) (found string) {
	if cmakeSystemFile(b.root()) != "" || b.has("meson-private") {
		return ""
	}
	_ = filepath.WalkDir(b.root(), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".o" && modified(path).After(answer.Given) && modified(path).Before(answer.Corrected) {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func (b *Build) howToAskAgain(r record[falseAnswer]) string {
	const again = "configure again, now that the tests get this repair too: "
	root := b.root()
	inRoot := again + quote.Words("cd", root)
	switch isCMakes := cmakeSystemFile(root) != ""; {
	case isCMakes && r.value.Settings == nil: // no record tells the user's own settings from those that followed from the answer
		return again + "delete " + filepath.Join(root, "CMakeCache.txt") + ", and repeat your cmake command under linkshim run"
	case isCMakes:
		return again + quote.Words(slices.Concat([]string{"linkshim", "run", "--", "cmake"}, b.forgetAnswers(r.value), []string{root})...)
	case b.has("meson-private"):
		return inRoot + " && linkshim run -- meson setup --wipe"
	case b.has("config.status"):
		return inRoot + " && rm -f config.cache && linkshim run -- ./config.status --recheck && ./config.status && make clean"
	}
	return again + "repeat the project's configure step under linkshim run, if it has one, and build from clean; " +
		"if the project no longer has that test, delete " + r.path
}

// unwatchedProbeFailed reads the logs of a build that was configured without linkshim.
func (b *Build) unwatchedProbeFailed(symptoms []string) bool {
	firstConfigured := modified(cmakeSystemFile(b.root()))
	isCurrent := func(r record[time.Time]) bool { return r.value.After(firstConfigured) }
	if len(symptoms) == 0 || slices.ContainsFunc(load[time.Time](b, "watched", []string{b.root()}), isCurrent) {
		return false
	}
	logs := []string{"CMakeFiles/CMakeConfigureLog.yaml", "CMakeFiles/CMakeError.log", "meson-logs/meson-log.txt", "config.log"}
	showsFault := func(log string) bool { return lists.AnyIn(fspath.Text(filepath.Join(b.root(), log)), symptoms...) }
	return slices.ContainsFunc(logs, showsFault) || (!b.has(logs[0]) && b.hasUnloggedFailure())
}

func (b *Build) lastConfigured() time.Time {
	stamps := []string{"CMakeFiles/cmake.check_cache", "meson-private/coredata.dat", "config.log"}
	return modified(filepath.Join(b.root(), lists.First(stamps, b.has)))
}

func (b *Build) has(name string) bool { return fspath.Exists(filepath.Join(b.root(), name)) }

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
