package shim

import (
	"cmp"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/probe"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

// A probe's caller reads its messages, so linkshim adds none. What it finds goes to the journal,
// from which linkshim run gives the cause if configuring fails.

// answerQuestion runs a probe as it is, and describes what the rules see in it.
func (j *job) answerQuestion() (*process.Result, *report.Event) {
	j.probe = probe.Question
	result := j.asGiven()
	if j.settings.Run == "" || result.Interrupted || result.Overflowed {
		return result, nil
	}
	stage := rewrite.AfterFailure
	if result.OK() {
		stage = rewrite.AfterSuccess
	}
	found := j.newSession().Examine(j.original, stage, result.Text())
	return result, j.describe(&report.Event{Problems: found.Problems}, report.Unrepaired, j.original, result)
}

// turnsOutQuestion reports whether a command with findings is a probe after all.
func (j *job) turnsOutQuestion(found rewrite.Round) bool {
	hasFindings := len(found.Repairs)+len(found.Problems) > 0
	return hasFindings && j.probe == probe.None && !j.trial && probe.TurnsOutQuestion(j.original)
}

// hasAnsweredProbe reports whether the repaired output shows that the command was a probe after all.
func (j *job) hasAnsweredProbe(event *report.Event) bool {
	output := objfile.Location{Path: cmp.Or(j.settings.Output, j.original.Output())}
	isRepaired := !lists.All(event.Repairs, rewrite.Finding.IsRequested)
	return isRepaired && j.probe == probe.None && probe.OnlyNamesCUDA(j.original, output)
}
