// Package decision keeps what has been decided for a whole build, as a maintainer would fix a flag
// once for every command. It also keeps the configure tests that failed before such a decision.
//
// Each is a small file in the user's state folder, so it outlasts the build folder.
package decision

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
	"github.com/linkshim/linkshim/internal/userdir"
)

// buildsKept bounds the store.
const buildsKept = 1000

// Fault is a fault of the whole build, as one rule names it.
type Fault struct {
	Rule string
	// Cause is the project's flags, and the facts of the machine, that the fault follows from.
	Cause []string
}

// includes reports whether curing f cures the other fault too.
func (f Fault) includes(other Fault) bool {
	left := slices.Clone(f.Cause)
	for _, word := range other.Cause {
		at := slices.Index(left, word)
		if at < 0 {
			return false
		}
		left = slices.Delete(left, at, at+1)
	}
	return f.Rule == other.Rule
}

// Decision is the repair of a fault, for every command of a build.
type Decision struct {
	Fault
	// Choice is what the rule chose, where it had a choice.
	Choice string
}

// Build is the build that one command belongs to.
type Build struct {
	root      func() string
	toolkit   func() string
	decisions func() []Decision
}

// For returns the build of a command that this process runs in dir. It reads nothing until it is asked.
func For(tool command.Tool, dir string) *Build {
	b := &Build{
		root:    sync.OnceValue(func() string { return rootOf(dir) }),
		toolkit: sync.OnceValue(func() string { return toolkitOf(tool) }),
	}
	b.decisions = sync.OnceValue(func() []Decision {
		return lists.Map(load[Decision](b, "decision"), func(r record[Decision]) Decision { return r.value })
	})
	return b
}

// Decided returns the decision that cures a fault. For a fault with no cause, any of its rule's will do.
func (b *Build) Decided(f Fault) (Decision, bool) {
	return lists.Find(b.decisions(), func(d Decision) bool { return d.includes(f) })
}

// Decide puts a decision in force.
func (b *Build) Decide(d Decision) {
	if _, isDecided := b.Decided(d.Fault); !isDecided {
		b.save("decision", digest(d.Fault), d)
	}
}

// rootOf returns the folder that all commands of a build have in common, be they probes or real steps.
func rootOf(dir string) string {
	for _, above := range fspath.Upwards(dir) {
		isMesons := fspath.Exists(filepath.Join(above, "meson-private"))
		isAutoconfs := fspath.Exists(filepath.Join(above, "config.log"))
		if isMesons || isAutoconfs || cmakeSystemFile(above) != "" {
			return above
		}
	}
	for _, caller := range proc.Callers() {
		if caller.IsMake() || strings.HasPrefix(caller.Name, "python") {
			dir = caller.WorkingFolder() // the outermost one counts
		}
	}
	return dir
}

// toolkitOf tells one installed nvcc from another. Host compilers count as one, since a build uses several.
func toolkitOf(tool command.Tool) string {
	if tool.Grammar != command.Nvcc {
		return "host"
	}
	var stat syscall.Stat_t
	_ = syscall.Stat(tool.Path, &stat)
	return digest(fspath.Resolved(tool.Path), stat.Size, stat.Mtim)
}

func digest(values ...any) string {
	return fmt.Sprintf("%016x", xxhash.Sum64String(fmt.Sprint(values...)))
}

func storeIn(state string) string { return filepath.Join(state, "builds") }

// record is a value in the store, with its file.
type record[T any] struct {
	path  string
	value T
}

// load returns the build's records of one kind that were made with this toolkit.
func load[T any](b *Build, kind string) (records []record[T]) {
	store := storeIn(userdir.State.Find())
	if !userdir.IsOwn(store) {
		return nil
	}
	folder := filepath.Join(store, digest(b.root()))
	for _, name := range fspath.SortedNames(folder) {
		if !strings.HasPrefix(name, kind+"-"+b.toolkit()) {
			continue
		}
		r := record[T]{path: filepath.Join(folder, name)}
		text, _ := os.ReadFile(r.path)
		if err := json.Unmarshal(text, &r.value); err == nil { // a file that is half written is no JSON
			records = append(records, r)
		}
	}
	return records
}

// save is allowed to fail: each command then decides for itself.
func (b *Build) save(kind, name string, value any) {
	state, err := userdir.State.Ensure()
	if err != nil {
		return
	}
	folder := filepath.Join(storeIn(state), digest(b.root()))
	if !fspath.Exists(folder) {
		userdir.Prune(storeIn(state), buildsKept-1, func(entry string) string { return entry })
	}
	text, _ := json.Marshal(value)
	_ = os.MkdirAll(folder, 0o700)
	_ = os.WriteFile(filepath.Join(folder, kind+"-"+b.toolkit()+"-"+name), text, 0o600)
}
