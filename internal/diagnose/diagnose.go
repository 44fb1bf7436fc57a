// Package diagnose finds why a build fails outside any compiler: in Python, CMake or make.
// Only cmd/linkshim may import it, since the shims must not pay for regexp.
package diagnose

import (
	"time"

	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/rewrite"
)

// MaxText is how much of the end of a build's output FromText reads. These errors end a build.
const MaxText = 256 << 10

// AfterRun is what linkshim run says of a command that has failed, if no finding explains it.
func AfterRun(_ []string, _ process.Environment, _ string, _ time.Time) string { return "" }

// FromText returns the causes that a build's output shows. words is the command, or nil for a saved log.
func FromText(_ string, _ []string, _ process.Environment) []rewrite.Finding { return nil }
