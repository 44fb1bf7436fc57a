package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
)

// Options is the user's settings that rules obey.
type Options struct {
	Skip, Allow []string // rule names
	Toolkit     string   // the root of the toolkit to use, over any other evidence
	LinkFlags   []string // for every CUDA link, in gcc's syntax
	Output      string   // where the output really goes, if a trial run keeps it from its place
}

// Session follows one command through its runs. It remembers what it has read and repaired.
type Session struct {
	host    Host
	options Options
	files   *objfile.Cache
	answers map[string]string
	applied []Finding
	facts   fact
	refused map[string]Finding // repairs whose work failed
	made    int
}

// NewSession starts on a command.
func NewSession(host Host, options Options) *Session {
	return &Session{host: host, options: options, files: objfile.NewCache()}
}

// Result is what one look found.
type Result struct {
	Command  *command.Command // with the repairs made
	Repairs  []Finding
	Problems []Finding // what is left, with advice
}

// maxRepairs bounds one look, far above what any real link needs.
const maxRepairs = 64

// Examine applies the rules until none has anything left to repair. messages is what the tool
// printed, if it has run.
func (s *Session) Examine(cmd *command.Command, look Look, messages string) Result {
	result := Result{Command: cmd}
	for repaired := true; repaired && len(result.Repairs) < maxRepairs; {
		p := &pass{Session: s, cmd: result.Command, step: result.Command.Step(), look: look, messages: messages, edited: len(result.Repairs) > 0}
		result.Problems = nil
		repaired = slices.ContainsFunc(rules[:], func(rule *Rule) bool { return p.try(rule, &result) })
	}
	return result
}

// try runs one rule, and reports whether it changed the command.
func (p *pass) try(rule *Rule, result *Result) bool {
	if rule.looks&p.look == 0 || slices.Contains(p.options.Skip, rule.Name) || !p.inScope(rule.scope) ||
		rule.once && slices.ContainsFunc(p.applied, func(f Finding) bool { return f.Rule == rule.Name }) {
		return false
	}
	for _, f := range rule.check(p) {
		f.Rule = rule.Name
		same := func(other Finding) bool { return other.Rule == f.Rule && other.Why == f.Why }
		if len(f.edits) > 0 && slices.ContainsFunc(p.applied, same) {
			continue // the evidence, a message or an output, is from before that repair
		}
		if edited := p.apply(rule, &f); edited != nil {
			p.applied, p.facts = append(p.applied, f), p.facts|f.leaves
			result.Command, result.Repairs = edited, append(result.Repairs, f)
			return true
		}
		if !slices.ContainsFunc(result.Problems, same) {
			result.Problems = append(result.Problems, f)
		}
	}
	return false
}

// apply makes a finding's repair. If there is none, or it may not or cannot be made, it leaves
// the finding as advice and returns nil.
func (p *pass) apply(rule *Rule, f *Finding) *command.Command {
	if len(f.edits) == 0 {
		return nil
	}
	key := f.Rule + f.Why
	if refused, found := p.refused[key]; found {
		*f = refused
		return nil
	}
	edited, diff, err := p.cmd.Apply(f.edits, p.host.ScratchDir())
	if rule.Cost != "" && !f.free && !slices.Contains(p.options.Allow, rule.Name) {
		if len(f.work) == 0 {
			f.Removed, f.Added = diff.Removed, diff.Added
		}
		f.Fix = fmt.Sprintf("%s; or set LINKSHIM_ALLOW=%s, at this price: %s", f.Fix, rule.Name, rule.Cost)
		return nil
	}
	for i := 0; i < len(f.work) && err == nil; i++ {
		var steps []string
		steps, err = p.host.Prepare(f.work[i])
		f.Steps = append(f.Steps, steps...)
	}
	if err != nil {
		f.Why, f.Steps, f.Caveat = f.Why+", and "+err.Error(), nil, ""
		if p.refused == nil {
			p.refused = map[string]Finding{}
		}
		p.refused[key] = *f
		return nil
	}
	f.Removed, f.Added, f.Fix, f.Suspect = diff.Removed, diff.Added, "", false
	return edited
}

func (s *Session) knows(f fact) bool { return s.facts&f != 0 }

// ask puts a question to a tool, once.
func (s *Session) ask(argv ...string) string {
	key := strings.Join(argv, "\x00")
	if s.answers == nil {
		s.answers = map[string]string{}
	}
	if _, known := s.answers[key]; !known {
		s.answers[key] = s.host.Ask(argv...)
	}
	return s.answers[key]
}

// scratch names a new private file. The name is ours: a user's could mean something to nvcc's shell.
func (s *Session) scratch(name string) string {
	s.made++
	return filepath.Join(s.host.ScratchDir(), strconv.Itoa(s.made), name)
}
