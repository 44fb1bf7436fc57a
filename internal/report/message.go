package report

import (
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"

	"github.com/linkshim/linkshim/internal/ansi"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/rewrite"
)

// Bounds on one message. The journal has the rest.
const (
	maxLinesPerPart   = 12
	maxRemainingLines = 40
)

// Line is a message of one line.
func Line(format string, args ...any) string {
	return "linkshim: " + quote.Printable(fmt.Sprintf(format, args...)) + "\n"
}

// UseColour reports whether text for the descriptor should have colour.
func UseColour(fd uintptr) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isatty.IsTerminal(fd)
}

// Subject names the command for people.
func (e *Event) Subject() string {
	if e.Target == "" {
		return "the " + e.Step
	}
	return "the " + e.Step + " of " + quote.Words(e.Target)
}

// Repetition is the message for repairs that the run has shown in full already.
func (e *Event) Repetition() string {
	rules := lists.Map(e.Repairs, func(f rewrite.Finding) string { return f.Rule })
	return Line("repaired %s in the same way (%s)", e.Subject(), strings.Join(lists.Distinct(rules), ", "))
}

// Message is the event as people read it.
func (e *Event) Message(colour bool) string {
	headline := map[Outcome]string{
		Repaired:   "repaired %s",
		Unrepaired: "cannot repair %s",
		Noted:      "a note on %s",
		Warned:     "would repair %s (LINKSHIM_MODE=warn)",
		Refused:    "%s needs a repair (LINKSHIM_MODE=strict)",
	}[e.Outcome]
	if e.AfterShownRun {
		headline += "; its first run's messages are above"
	}
	return Line(headline, e.Subject()) + e.Details(colour)
}

// Details is the message without its first line.
func (e *Event) Details(colour bool) string {
	w := writer{colour: colour}
	if e.Outcome != Unrepaired {
		w.repairsOf(e)
	}
	w.findings(e.Problems)
	if e.Outcome == Unrepaired && len(e.Repairs) > 0 {
		w.WriteString("  this was tried, and undone because it was not enough:\n")
		w.repairsOf(e)
		if lines := strings.FieldsFunc(ansi.Plain(strings.ReplaceAll(e.Remaining, "\t", " ")), func(r rune) bool { return r == '\n' }); len(lines) > 0 {
			w.WriteString("  with it, the tool said:\n")
			w.part("    ", "", lines, maxRemainingLines)
		}
	}
	return w.String()
}

// NetDetails is Details with one diff for all repairs, and without their work.
func (e *Event) NetDetails(colour bool) string {
	w := writer{colour: colour}
	w.findings(e.Problems)
	if e.Outcome == Unrepaired && len(e.Repairs) > 0 {
		w.WriteString("  this was tried, and undone because it was not enough:\n")
	}
	w.netRepairs(e)
	return w.String()
}

// Advice is findings as people read them.
func Advice(findings []rewrite.Finding) string {
	var w writer
	w.findings(findings)
	return w.String()
}

type writer struct {
	strings.Builder
	colour bool
}

// repairsOf shows each repair with its own edits, unless one undoes another's.
func (w *writer) repairsOf(e *Event) {
	if !e.undoesItself() {
		w.findings(e.Repairs)
		return
	}
	for _, f := range e.Repairs {
		w.part("  $ ", "", f.MainSteps, maxLinesPerPart)
	}
	w.netRepairs(e)
}

func (w *writer) netRepairs(e *Event) {
	w.change("  ", e.NetChange())
	for _, f := range e.Repairs {
		w.reason(f)
	}
}

func (w *writer) findings(findings []rewrite.Finding) {
	for _, f := range findings {
		if f.Fix != "" { // advice leads; the diff only illustrates it
			w.part("  ", "", []string{f.Rule + ": " + f.Why}, 1)
			w.part("    fix: ", "", []string{f.Fix}, 1)
			w.change("    ", Change{f.Removed, f.Added})
			continue
		}
		w.part("  $ ", "", f.MainSteps, maxLinesPerPart)
		w.change("  ", Change{f.Removed, f.Added})
		w.reason(f)
	}
}

func (w *writer) change(indent string, c Change) {
	const red, green = "\x1b[31m", "\x1b[32m"
	w.part(indent+"- ", red, quoteEach(c.Removed), maxLinesPerPart)
	w.part(indent+"+ ", green, quoteEach(c.Added), maxLinesPerPart)
}

func (w *writer) reason(f rewrite.Finding) {
	w.part("    ", "", []string{f.Rule + ": " + f.Why}, 1)
	if f.Caveat != "" {
		w.part("    note: ", "", []string{f.Caveat}, 1)
	}
}

func (w *writer) part(prefix, colour string, lines []string, limit int) {
	for _, line := range lines[:min(len(lines), limit)] {
		line = prefix + quote.Printable(line)
		if w.colour && colour != "" {
			line = colour + line + "\x1b[0m"
		}
		w.WriteString(line + "\n")
	}
	if len(lines) > limit {
		fmt.Fprintf(w, "%s(and %d more)\n", prefix, len(lines)-limit)
	}
}

func quoteEach(lines [][]string) (quoted []string) {
	for _, words := range lines {
		quoted = append(quoted, quote.Words(words...))
	}
	return quoted
}

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
