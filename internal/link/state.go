package link

import (
	"strings"

	"github.com/linkshim/linkshim/command"
)

// State is the positional options in force at some place on the line.
type State struct {
	Static, AsNeeded, WholeArchive bool
	Binary                         bool // files are taken as raw data
}

// StateTracker follows that state along a line.
type StateTracker struct {
	State
	pushed []State
}

// Apply takes the next word.
func (t *StateTracker) Apply(a *command.Arg) {
	switch a.Role() {
	case command.BStatic, command.BDynamic:
		t.Static = a.Role() == command.BStatic
	case command.AsNeeded, command.NoAsNeeded:
		t.AsNeeded = a.Role() == command.AsNeeded
	case command.WholeArchive, command.NoWholeArchive:
		t.WholeArchive = a.Role() == command.WholeArchive
	case command.Format:
		t.Binary = strings.HasSuffix(a.Value(), "binary") || a.Name() == "-bbinary"
	case command.PushState:
		t.pushed = append(t.pushed, t.State)
	case command.PopState:
		if n := len(t.pushed) - 1; n >= 0 {
			t.State, t.pushed = t.pushed[n], t.pushed[:n]
		}
	}
}
