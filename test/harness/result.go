package harness

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// Result is how a command ended and what it printed.
type Result struct {
	// Output is standard output and standard error, in the order written.
	Output string
	State  *os.ProcessState
}

var (
	messageStart  = regexp.MustCompile(`(?m)^linkshim:`)
	failedAttempt = regexp.MustCompile(`(?m)^(collect2: error|nvcc fatal|nvlink fatal|clang.*linker command failed)`)
)

// OK reports whether the command succeeded.
func (r Result) OK() bool {
	return r.State.Success()
}

// Split returns the output before linkshim's first message, and the output from there on.
func (r Result) Split() (tool, shim string) {
	at := messageStart.FindStringIndex(r.Output)
	if at == nil {
		return r.Output, ""
	}
	return r.Output[:at[0]], r.Output[at[0]:]
}

// WithoutSummary returns the result without the summary that ends a run, or the line that says that there is none.
func (r Result) WithoutSummary() Result {
	r.Output, _, _ = strings.Cut(r.Output, "linkshim: summary: ")
	r.Output, _, _ = strings.Cut(r.Output, "linkshim: the build failed, and linkshim knows no cause")
	return r
}

// Messages counts the shims' messages.
func (r Result) Messages() int {
	return len(messageStart.FindAllStringIndex(r.WithoutSummary().Output, -1))
}

// WantRepaired ends the test unless the command succeeded, showed a diff and hid its failed attempts.
func (r Result) WantRepaired(t testing.TB) {
	t.Helper()
	switch {
	case !r.OK():
		t.Fatalf("the build fails: %s", r)
	case !messageStart.MatchString(r.Output):
		t.Fatalf("no diff is shown: %s", r)
	case failedAttempt.MatchString(r.Output):
		t.Fatalf("a failed attempt shows: %s", r)
	}
}

// WantSilent ends the test unless the command succeeded with no message from linkshim.
func (r Result) WantSilent(t testing.TB) {
	t.Helper()
	switch {
	case !r.OK():
		t.Fatalf("the build fails: %s", r)
	case messageStart.MatchString(r.Output):
		t.Fatalf("a working build gets a message: %s", r)
	}
}

// String gives the status and the end of the output, for a failure's message.
func (r Result) String() string {
	const shown = 30
	lines := strings.Split(strings.TrimRight(r.Output, "\n"), "\n")
	var text strings.Builder
	text.WriteString(r.State.String())
	for _, line := range lines[max(0, len(lines)-shown):] {
		fmt.Fprintf(&text, "\n| %.400s", line)
	}
	return text.String()
}

// Want fails the test unless the exit status is as given and the output matches every pattern.
func (r Result) Want(t testing.TB, status int, patterns ...string) {
	t.Helper()
	if r.State.ExitCode() != status {
		t.Errorf("want exit status %d: %s", status, r)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(r.Output) {
			t.Errorf("the output lacks %s: %s", pattern, r)
		}
	}
}
