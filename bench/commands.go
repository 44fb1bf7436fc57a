package main

// The commands that people type, against the floor.

import (
	"bytes"
	"fmt"
	"os"
)

const activationTarget = 5 // times the floor

func activation(w *workspace) []row {
	noop, linkshim := w.noop("noop"), command("linkshim")
	return append(
		w.againstFloor("Activation", manyRounds, activationTarget, command(noop),
			way{"`linkshim env`", linkshim.with("env")},
			way{"`linkshim run`", linkshim.with("run", "--", noop)}),
		w.againstFloor("Activation", manyRounds, noTarget, command(noop),
			way{"`linkshim path`", linkshim.with("path")},
			way{"`linkshim cmake`", linkshim.with("cmake")})...)
}

func commands(w *workspace) []row {
	ways := []way{
		{"`linkshim rules`", command("linkshim", "rules")},
		{"`linkshim doctor`", command("linkshim", "doctor").wanting(diagnoses)},
	}
	for _, repairs := range []int{10, 2000} {
		ways = append(ways, way{fmt.Sprintf("`linkshim log`, %d repairs", repairs), w.logOf(repairs)})
	}
	for _, count := range []int{10, 2000} {
		ways = append(ways, way{fmt.Sprintf("`linkshim log --last`, %d repairs", count), w.lastRunOf(count)})
	}
	rows := w.againstFloor("Command", someRounds, noTarget, command(w.noop("noop")), ways...)

	// explain may run the link, so the link is the fair yardstick.
	for _, count := range []int{30, 2000} {
		broken := w.runtimeLink(count)
		times := w.medians(fewRounds,
			w.timed(broken.behind("linkshim", "explain", "--").wanting(diagnoses)), w.timed(broken.with("-lcudart_static")))
		rows = append(rows, row{
			"Command", fmt.Sprintf("`linkshim explain`, %d objects", count), times[0], yardstick{"the link", times[1]}, noTarget,
		})
	}
	return rows
}

func (w *workspace) againstFloor(work string, rounds int, target float64, direct job, ways ...way) []row {
	floor, added := w.added(rounds, direct, ways...)
	var rows []row
	for i, way := range ways {
		rows = append(rows, row{work, way.name, added[i], floor, target})
	}
	return rows
}

// lastRunOf returns "linkshim log --last" on a run that holds one real repair, repeated for many targets.
func (w *workspace) lastRunOf(count int) job {
	state := fmt.Sprintf("state-%d", count)
	repair, log := w.staticLink(30).behind("linkshim", "run", "--").wanting(repairs), command("linkshim", "log", "--last")
	repair.env = []string{"XDG_STATE_HOME=" + w.file(state)}
	log.env = repair.env
	w.output(repair)
	journal := state + "/linkshim/journal.jsonl"
	event := w.read(journal)
	var events []byte
	for i := range count {
		events = append(events, bytes.ReplaceAll(event, []byte(`"app"`), fmt.Appendf(nil, `"app%d"`, i))...)
	}
	w.check(os.WriteFile(w.file(journal), events, 0o600))
	return log
}

// logOf returns "linkshim log" on a journal that holds one real repair, repeated.
func (w *workspace) logOf(count int) job {
	journal := fmt.Sprintf("journal-%d", count)
	repair, log := w.staticLink(30).behind("ld-shim").wanting(repairs), command("linkshim", "log")
	repair.env = []string{"LINKSHIM_JOURNAL=" + w.file(journal)}
	log.env = repair.env
	w.output(repair)
	w.check(os.WriteFile(w.file(journal), bytes.Repeat(w.read(journal), count), 0o600))
	return log
}
