// Package report tells what linkshim did: on standard error, and in the journal.
package report

import (
	"time"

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
	// Probe is set if the command was a build system's test.
	Probe bool `json:"probe,omitempty"`

	// AfterShownRun is set if the original command ran so long that its messages were passed on.
	AfterShownRun bool `json:"-"`
	// Remaining is what the tool said to the last repaired command, if that failed too.
	Remaining string `json:"-"`
}
