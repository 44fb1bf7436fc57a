package shim

import (
	"os"
	"slices"

	"github.com/linkshim/linkshim/internal/decision"
	"github.com/linkshim/linkshim/internal/probe"
	"github.com/linkshim/linkshim/internal/settings"
	"github.com/linkshim/linkshim/rewrite"
)

// How a command takes part in what is decided for its build.

// isProbe classifies the command on first use. That reads /proc, which a healthy link is spared.
func (j *job) isProbe() bool {
	if !j.isClassified && !j.trial {
		j.probe, j.isClassified = probe.Classify(j.original, j.dir, j.stdin.Text()), true
	}
	return j.probe != probe.None
}

func (j *job) usesDecisions() bool { return j.settings.Mode == settings.Fix && !j.trial }

func faultOf(f rewrite.Finding) decision.Fault { return decision.Fault{Rule: f.Rule, Cause: f.Cause} }

func (j *job) decided(rule string, cause ...string) (choice string, isDecided bool) {
	if !j.usesDecisions() {
		return "", false
	}
	d, isDecided := j.build.Decided(decision.Fault{Rule: rule, Cause: cause})
	return d.Choice, isDecided
}

// mayRepair lets a probe have only the repairs that it would get from a maintainer's fix of the whole build.
func (j *job) mayRepair(f rewrite.Finding) bool {
	if !j.isProbe() {
		return true
	}
	if j.probe == probe.CompilerTest {
		return f.Cause != nil
	}
	_, isDecided := j.decided(f.Rule, f.Cause...)
	return isDecided && j.asksBeyond(f)
}

// asksBeyond reports whether a fault of the whole build keeps a probe from a question about something else.
func (j *job) asksBeyond(f rewrite.Finding) bool {
	return f.Cause != nil && !probe.AsksOnlyAboutFlags(j.original, j.stdin.Text(), f.Cause)
}

// recordFailedProbe remembers the faults for which a probe has said no.
func (j *job) recordFailedProbe(problems []rewrite.Finding) {
	for _, f := range problems {
		if j.usesDecisions() && j.probe == probe.Question && j.asksBeyond(f) {
			j.build.ProbeFailed(faultOf(f), j.sourceText())
		}
	}
}

// decide puts the repairs of the whole build in force. It returns a refusal for each that comes too
// late, because a probe has already failed for want of it.
func (j *job) decide(repairs []rewrite.Finding) (refusals []rewrite.Finding) {
	for _, f := range repairs {
		if f.Cause == nil || !j.usesDecisions() {
			continue
		}
		j.build.Decide(decision.Decision{Fault: faultOf(f), Choice: f.Choice})
		if fix := j.build.HowToReconfigure(faultOf(f)); fix != "" && !j.isProbe() {
			why := f.Why + ", and a configure test has already failed for that, so the build goes by a false answer"
			refusals = append(refusals, rewrite.Finding{Rule: f.Rule, Subject: f.Subject, Why: why, Fix: fix})
		}
	}
	return refusals
}

// supersedeFailedProbes is for a command that gets a repair of the whole build, whatever its result will be.
func (j *job) supersedeFailedProbes(repairs []rewrite.Finding) {
	if j.usesDecisions() && slices.ContainsFunc(repairs, func(f rewrite.Finding) bool { return f.Cause != nil }) {
		j.build.ProbeAskedAgain(j.sourceText(), j.isProbe())
	}
}

// sourceText tells one probe from another, whose files have the same names or random ones.
func (j *job) sourceText() []byte {
	text := slices.Clone(j.stdin.Text())
	for _, source := range j.original.Sources() {
		if !isStdin(source.Value()) {
			content, _ := os.ReadFile(source.Value())
			text = append(text, content...)
		}
	}
	return text
}
