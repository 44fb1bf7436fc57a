package report

import (
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"

	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

// Bounds on one message. The journal has the rest.
const (
	maxLinesPerPart   = 12
	maxRemainingLines = 40
)

func Line(format string, args ...any) string {
	return "linkshim: " + quote.Printable(fmt.Sprintf(format, args...)) + "\n"
}

func UseColour(fd uintptr) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isatty.IsTerminal(fd)
}

func (e *Event) Subject() string {
	if e.Target == "" {
		return "the " + e.Step
	}
	return "the " + e.Step + " of " + quote.Words(e.Target)
}

// Repetition is the message for repairs that the run has shown in full already.
func (e *Event) Repetition() string {
	rules := lists.Map(e.Repairs, func(f engine.Finding) string { return f.Rule })
	return Line("repaired %s in the same way (%s)", e.Subject(), strings.Join(lists.Distinct(rules), ", "))
}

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
	if e.Outcome == Unrepaired {
		w.findings(e.Problems)
	}
	if e.Outcome == Unrepaired && len(e.Repairs) > 0 {
		w.line("  this was tried, and undone:")
	}
	w.edits(e)
	if e.Outcome != Unrepaired {
		w.findings(e.Problems)
	} else if e.Remaining != "" {
		w.line("  with it, the tool said:")
		plain := quote.StripColour(strings.ReplaceAll(e.Remaining, "\t", " "))
		w.part("    ", "", strings.FieldsFunc(plain, func(r rune) bool { return r == '\n' }), maxRemainingLines)
	}
	return w.String()
}

func Advice(findings []engine.Finding) string {
	var w writer
	w.findings(findings)
	return w.String()
}

type writer struct {
	strings.Builder
	colour bool
}

// edits shows the work that the repairs needed, one diff for all of them, and their reasons.
func (w *writer) edits(e *Event) {
	for _, f := range e.Repairs {
		w.part("  $ ", "", f.MainSetup, maxLinesPerPart)
	}
	w.WriteString(e.NetChange().Diff("  ", w.colour))
	for _, f := range e.Repairs {
		w.line("    %s: %s", f.Rule, f.Why)
		if f.Caveat != "" {
			w.line("    note: %s", f.Caveat)
		}
	}
}

// findings shows advice. A diff only illustrates it.
func (w *writer) findings(findings []engine.Finding) {
	for _, f := range findings {
		w.line("  %s: %s", f.Rule, f.Why)
		if f.Fix != "" {
			w.line("    fix: %s", f.Fix)
		}
		w.WriteString(Change{f.Removed, f.Added}.Diff("    ", w.colour))
	}
}

func (c Change) Diff(indent string, colour bool) string {
	const red, green = "\x1b[31m", "\x1b[32m"
	w := writer{colour: colour}
	quoted := func(words []string) string { return quote.Words(words...) }
	w.part(indent+"- ", red, lists.Map(c.Removed, quoted), maxLinesPerPart)
	w.part(indent+"+ ", green, lists.Map(c.Added, quoted), maxLinesPerPart)
	return w.String()
}

func (w *writer) line(format string, args ...any) {
	w.WriteString(quote.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (w *writer) part(prefix, colour string, lines []string, limit int) {
	for _, line := range lists.AtMost(limit, lines) {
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

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
