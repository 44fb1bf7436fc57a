package decision

import (
	"os"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/procfs"
	"github.com/linkshim/linkshim/internal/userdir"
)

// CompileWithBadIncludes is a compile that has a fault of the whole build, and may pass all the same. Its source may ask
// __has_include, and so keep a false answer as a probe does.
type CompileWithBadIncludes struct {
	Key
	Dir, Object string
	Words       []string // the command, without its outputs
	Process     procfs.ID
	IsRepaired  bool // the fault had been decided when it started
}

// CompileStarted records such a compile, in place of an earlier one of its object.
func (b *BuildState) CompileStarted(c CompileWithBadIncludes) {
	_, c.IsRepaired = b.Decided(c.Key)
	b.save(b.root(), "compile", userdir.Key(c.Object), c)
}

// ObjectChangedBy returns an object, made or being made, that would have come out differently under a decision, or "".
func (b *BuildState) ObjectChangedBy(d Decision, differs func(CompileWithBadIncludes) bool) string {
	for _, r := range load[CompileWithBadIncludes](b, "compile", b.stepFolders) {
		c := r.value
		if !d.includes(c.Key) {
			continue
		}
		isRunning := c.Process.WorkingFolder() == c.Dir
		if !c.IsRepaired && c.Process != procfs.Self() && (isRunning || fspath.Exists(c.Object)) && differs(c) {
			return c.Object
		}
		_ = os.Remove(r.path)
	}
	return ""
}
