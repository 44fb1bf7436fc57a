package evidence

import (
	"path/filepath"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

// CanRecompile reports whether the unit's compile was recorded, and its place on the line can be edited.
func (e *Command) CanRecompile(u *link.Unit) bool {
	record := e.host.Record(u.Location)
	return u.Input.Script == "" && record != nil && record.Nvcc != ""
}

// PositionDependent returns the objects whose code cannot go into this output: those that can be
// compiled again, and those that cannot and that the linker has named.
func (e *Command) PositionDependent() (recorded, prebuilt []*link.Unit) {
	if !e.Messages.Has("-fPIC", "-fPIE") {
		return nil, nil
	}
	allowed := objfile.InPrograms
	if e.IsShared() {
		allowed = objfile.Anywhere
	}
	for _, u := range e.UserObjects() {
		switch {
		case u.Placement() <= allowed:
		case e.CanRecompile(u):
			recorded = append(recorded, u)
		// A version script can make a suspect relocation harmless, so the linker has the last word.
		case e.Messages.Has(filepath.Base(u.Name)):
			prebuilt = append(prebuilt, u)
		}
	}
	return recorded, prebuilt
}
