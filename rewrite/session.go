package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/probe"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/work"
	"github.com/linkshim/linkshim/rewrite/rules/flags"
)

// Session follows one command through its runs, and remembers what it has read and repaired. It
// is for linkshim's own programs, which run the repaired command while the shop's files exist.
type Session struct {
	shop    *work.Shop
	machine *evidence.Machine
	options Options
	purpose probe.Kind

	original *command.Command
	facts    evidence.Fact
	repaired []identity
	refused  map[identity]Finding // repairs whose work failed
}

// identity is how a finding is known, whatever its text.
type identity struct{ rule, subject string }

// NewSession starts on a command that runs in the environment that getenv reads.
func NewSession(shop *work.Shop, getenv func(string) string, options Options) *Session {
	settings := evidence.Settings{Toolkit: options.Toolkit, LinkFlags: options.LinkFlags}
	return &Session{shop: shop, machine: evidence.NewMachine(shop, getenv, settings), options: options, refused: map[identity]Finding{}}
}

// ForProbe keeps the session from the repairs that would change a probe's answer. It advises instead.
func (s *Session) ForProbe(kind probe.Kind) *Session {
	s.purpose, s.machine.InProbe = kind, kind != probe.None
	return s
}

func (s *Session) mayRepair(r *rule.Rule) bool {
	return s.purpose == probe.None || (s.purpose == probe.CompilerTest && r.InCompilerTest)
}

// Round is what the rules found at one stage.
type Round struct {
	Command  *command.Command // with the repairs made
	Repairs  []Finding
	Problems []Finding // what is left, with advice
}

// maxRepairs bounds one round, far above what any real command needs.
const maxRepairs = 64

// Examine applies the rules until none has anything left to repair.
func (s *Session) Examine(cmd *command.Command, stage Stage, messages string) Round {
	s.original = cmp.Or(s.original, cmd)
	round := Round{Command: cmd}
	for len(round.Repairs) < maxRepairs {
		e := evidence.NewCommand(s.machine, round.Command, evidence.Run{
			Original: s.original, Stage: stage, Messages: messages, OutputPath: s.options.Output,
			Repaired:       slices.ContainsFunc(s.repaired, func(id identity) bool { return id.rule != flags.SiteFlags.Name }),
			EditedSinceRun: len(round.Repairs) > 0,
		})
		round.Problems = nil
		if repaired := s.repairFirstFault(e, &round); repaired {
			continue
		}
		if stage == AfterSuccess && len(round.Repairs) == 0 {
			round.Problems = append(round.Problems, s.examineOutput(e)...)
		}
		break
	}
	return round
}

// repairFirstFault goes down the list of rules until one changes the command. It gathers the
// advice that it meets on the way.
func (s *Session) repairFirstFault(e *evidence.Command, round *Round) (repaired bool) {
	advised := map[identity]bool{}
	for _, r := range ordered {
		if !s.shouldRun(r, e) {
			continue
		}
		e.Facts = s.facts & r.Needs
		for _, f := range r.Check(e) {
			id := identity{r.Name, f.Subject}
			if f.IsRepair() && slices.Contains(s.repaired, id) {
				continue // its evidence, a message or an output, is from before that repair
			}
			edited, shown := s.apply(r, f, e.Line)
			if edited != nil {
				s.repaired, s.facts = append(s.repaired, id), s.facts|(f.Gives&r.Gives)
				round.Command, round.Repairs = edited, append(round.Repairs, shown)
				return true
			}
			if !advised[id] {
				advised[id], round.Problems = true, append(round.Problems, shown)
			}
		}
	}
	return false
}

func (s *Session) shouldRun(r *rule.Rule, e *evidence.Command) bool {
	if r.Stages&e.Stage == 0 || slices.Contains(s.options.Skip, r.Name) {
		return false
	}
	if r.Once && slices.ContainsFunc(s.repaired, func(id identity) bool { return id.rule == r.Name }) {
		return false
	}
	return e.InScope(r.Scope)
}

// apply makes a finding's repair, and returns the finding as people are to see it. If there is no
// repair, or it may not or cannot be made, the command is nil and the finding is advice.
func (s *Session) apply(r *rule.Rule, f rule.Finding, cmd *command.Command) (*command.Command, Finding) {
	id := identity{r.Name, f.Subject}
	shown := s.show(r, f)
	if !f.IsRepair() || !s.mayRepair(r) {
		return nil, shown
	}
	if refused, found := s.refused[id]; found {
		return nil, refused
	}
	edited, diff, err := cmd.Apply(f.Edits, s.shop.ScratchDir())
	removed, added := lists.Map(diff.Removed, s.shop.Public), lists.Map(diff.Added, s.shop.Public)
	if r.Cost != "" && !f.Free && !slices.Contains(s.options.Allow, r.Name) {
		if len(f.Work) == 0 {
			shown.Removed, shown.Added = removed, added
		}
		shown.Fix = fmt.Sprintf("%s; or set LINKSHIM_ALLOW=%s, at this price: %s", f.Fix, r.Name, r.Cost)
		return nil, shown
	}
	if err == nil {
		shown.Steps, shown.MainSteps, err = s.doWork(f.Work)
	}
	if err != nil {
		shown.Why, shown.Caveat = shown.Why+", and "+err.Error(), ""
		s.refused[id] = shown
		return nil, shown
	}
	shown.Removed, shown.Added, shown.Fix, shown.Suspect = removed, added, "", false
	return edited, shown
}

func (s *Session) show(r *rule.Rule, f rule.Finding) Finding {
	text := s.shop.Public([]string{f.Subject, f.Why, f.Fix, f.Caveat})
	return Finding{Rule: r.Name, Subject: text[0], Why: text[1], Fix: text[2], Caveat: text[3], Suspect: f.Suspect, Fatal: f.Fatal, RunPath: f.RunPath}
}

func (s *Session) doWork(items []work.Item) (steps, mainSteps []string, err error) {
	for _, item := range items {
		makeFolder, step, err := s.shop.Do(item)
		if err != nil {
			return nil, nil, err
		}
		steps, mainSteps = append(steps, makeFolder, step), append(mainSteps, step)
	}
	return steps, mainSteps, nil
}
