package report

import (
	"slices"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// Record is the part of the journal that someone has asked for.
type Record struct {
	Run    *Run // nil if there is none, or if the record is a project's whole history
	Events []*Event
	// Lost counts the run's events that the journal does not have, and Skipped the lines that cannot be read.
	Lost, Skipped int
}

// History returns every event in or below a project's folder, or of a run that was started there. No project means all.
func History(journal, project string) (Record, error) {
	record, err := read(journal, "")
	record.Events = lists.Filter(record.Events, func(e *Event) bool {
		return fspath.IsWithin(e.Dir, project) || (e.RunDir != "" && fspath.IsWithin(e.RunDir, project))
	})
	return record, err
}

// Record returns the run's findings, with the last event of each target.
func (r *Run) Record() Record {
	count := int(fspath.Size(r.path(countFile)))
	if count <= 0 {
		return Record{Run: r}
	}
	own, _ := read(r.Journal, `"run":"`+r.name()+`"`)
	return Record{Run: r, Events: Latest(own.Events), Lost: max(0, count-len(own.Events))}
}

// Last returns the project's last run, with whatever else has been found in the project since that began.
func Last(journal, project string) (record Record, err error) {
	run := LastRun(project)
	if run != nil {
		record = run.Record()
	}
	history, err := History(journal, project)
	isLater := func(e *Event) bool { return run == nil || (e.Run != run.name() && e.Time.After(run.Time)) }
	record.Events = Latest(slices.Concat(record.Events, lists.Filter(history.Events, isLater)))
	return record, err
}

// Probes returns the configure tests with findings that have run since the last real step.
func (r *Run) Probes() []*Event {
	record, _ := read(r.path(probesFile), "")
	return record.Events
}

func (r Record) With(outcomes ...Outcome) []*Event {
	return lists.Filter(r.Events, func(e *Event) bool { return slices.Contains(outcomes, e.Outcome) })
}
