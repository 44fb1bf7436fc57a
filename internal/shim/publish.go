package shim

import (
	"github.com/linkshim/linkshim/internal/probe"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/runs"
)

// publish tells the user, the run and the journal.
func (j *job) publish(event *report.Event) {
	if j.probe == probe.None {
		runs.ForgetProbes(j.settings.Run)
	}
	if event == nil {
		return
	}
	run := runs.Joined(j.settings.Run)
	if run != nil {
		run.Add(event)
	}
	var err error
	if isKept := !event.Probe || event.Outcome == report.Repaired; isKept && !j.settings.NoJournal {
		err = report.Append(j.settings.Journal, event)
	}
	if event.Probe {
		return
	}
	message := j.message(*event, run)
	if err != nil {
		message += report.Line("cannot write the journal (LINKSHIM_JOURNAL): %v", err)
	}
	say(message)
}

func (j *job) message(event report.Event, run *runs.Run) string {
	isRepaired := event.Outcome == report.Repaired
	if isRepaired && j.settings.Quiet {
		event.Outcome, event.Repairs = report.Noted, nil
	} else if isRepaired && run != nil && !event.AfterShownRun && !run.IsFirstWith(&event) {
		return event.Repetition()
	}
	if len(event.Findings()) == 0 {
		return ""
	}
	return event.Message(report.UseColour(2))
}
