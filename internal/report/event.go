// Package report tells what linkshim did: on standard error, and in the journal.
package report

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/rewrite"
)

// Outcome is how a command with findings ended.
type Outcome string

// The outcomes.
const (
	Repaired   Outcome = "repaired"   // the repaired command succeeded
	Unrepaired Outcome = "unrepaired" // the user got what the original command gives, with advice
	Noted      Outcome = "noted"      // the command succeeded as it was, with advice
	Warned     Outcome = "warned"     // a repair was only shown
	Refused    Outcome = "refused"    // the command was failed for needing a repair
)

// BuildSystem is what has issued a command. It is empty if that is not known.
type BuildSystem string

// The build systems.
const (
	CMake      BuildSystem = "CMake"
	Make       BuildSystem = "Make"
	Meson      BuildSystem = "meson"
	Setuptools BuildSystem = "setuptools"
	Cargo      BuildSystem = "cargo"
	Cgo        BuildSystem = "cgo"
)

// Event is one command that had findings. It is also a line of the journal.
type Event struct {
	Format   int               `json:"format"`
	Time     time.Time         `json:"time"`
	Dir      string            `json:"dir"`
	Tool     string            `json:"tool"`
	Step     string            `json:"step"`
	Target   string            `json:"target"`
	Before   []string          `json:"before"`
	After    []string          `json:"after"` // with the repairs, whether or not they were kept
	Outcome  Outcome           `json:"outcome"`
	Status   int               `json:"status"`
	Repairs  []rewrite.Finding `json:"repairs"`
	Problems []rewrite.Finding `json:"problems"`
	// NewTool is the tool's path, if a repair has changed that.
	NewTool     string      `json:"new_tool,omitempty"`
	BuildSystem BuildSystem `json:"build_system,omitempty"`
	// RunDir is the folder in which linkshim run was started, if the command is part of one.
	RunDir string `json:"run_dir,omitempty"`
	// WasSeen is set, in a run's own record, if the command's message got past the build tool.
	WasSeen bool `json:"was_seen,omitempty"`
	// Probe is set if the command was a build system's test.
	Probe bool `json:"probe,omitempty"`

	// AfterShownRun is set if the original command ran so long that its messages were passed on.
	AfterShownRun bool `json:"-"`
	// Remaining is what the tool said to the last repaired command, if that failed too.
	Remaining string `json:"-"`

	realDir string
}

// Findings returns the repairs, and then the problems.
func (e *Event) Findings() []rewrite.Finding { return slices.Concat(e.Repairs, e.Problems) }

// OnlyFor returns the event with one rule's findings.
func (e *Event) OnlyFor(rule string) *Event {
	only := *e
	isRules := func(f rewrite.Finding) bool { return f.Rule == rule }
	only.Repairs, only.Problems = lists.Filter(e.Repairs, isRules), lists.Filter(e.Problems, isRules)
	return &only
}

// IsIn reports whether the command ran in a project's folder, or in a run that was started there.
func (e *Event) IsIn(project string) bool {
	return fspath.IsWithin(cmp.Or(e.realDir, e.Dir), project) || (e.RunDir != "" && fspath.IsWithin(e.RunDir, project))
}

// TargetPath is the command's output, from the root.
func (e *Event) TargetPath() string {
	if filepath.IsAbs(e.Target) {
		return filepath.Clean(e.Target)
	}
	return filepath.Join(cmp.Or(e.realDir, e.Dir), e.Target)
}
