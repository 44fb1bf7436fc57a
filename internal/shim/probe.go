package shim

import (
	"cmp"
	"slices"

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
	if repaired := j.repeatCompilerTestsRepair(result); repaired != nil {
		return repaired, nil
	}
	stage := rewrite.AfterFailure
	if result.OK() {
		stage = rewrite.AfterSuccess
	}
	found := j.newSession().Examine(j.original, stage, result.Text())
	return result, j.describe(&report.Event{Problems: found.Problems}, report.Unrepaired, j.original, result)
}

// repeatCompilerTestsRepair gives a later test the very edit that got configuring this far. Without
// it every test would say no, for a fault that the build will not have. It returns nil otherwise.
func (j *job) repeatCompilerTestsRepair(first *process.Result) *process.Result {
	folder, run := probe.ConfigureFolder(j.dir), report.OpenRun(j.settings.Run)
	if first.OK() || folder == "" || run == nil || !probe.IsByName(j.original, j.dir) {
		return nil
	}
	tests := lists.Filter(run.Record().Events, func(e *report.Event) bool { return e.Probe && probe.ConfigureFolder(e.Dir) == folder })
	if len(tests) == 0 {
		return nil
	}
	found := j.newSession().ForProbe(probe.CompilerTest).Examine(j.original, rewrite.AfterFailure, first.Text())
	edit := (&report.Event{Repairs: found.Repairs}).Signature()
	if !slices.ContainsFunc(tests, func(e *report.Event) bool { return e.Signature() == edit }) {
		return nil
	}
	result := j.attempt(found.Command)
	j.output.keep()
	return result
}

// turnsOutQuestion reports whether a command with findings is a probe after all.
func (j *job) turnsOutQuestion(found rewrite.Round) bool {
	hasFindings := len(found.Repairs)+len(found.Problems) > 0
	return hasFindings && j.probe == probe.None && !j.trial && probe.TurnsOutQuestion(j.original, j.stdin.Text())
}

// hasAnsweredProbe reports whether the repaired output shows that the command was a probe after all.
func (j *job) hasAnsweredProbe(event *report.Event) bool {
	output := objfile.Location{Path: cmp.Or(j.settings.Output, j.original.Output())}
	isRepaired := !lists.All(event.Repairs, rewrite.Finding.IsRequested)
	return isRepaired && j.probe == probe.None && probe.OnlyNamesCUDA(j.original, output)
}
