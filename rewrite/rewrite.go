// Package rewrite applies linkshim's rules to a compiler's or a linker's command.
//
// Examine is the entry for other programs. It does not run the command, but it can start tools: it
// asks compilers and linkers questions, and tries the work that a repair needs, such as a device link.
// The libraries that it reads stay mapped until the process ends. It leaves no file behind, apart
// from caches and the private headers that a repair names.
package rewrite

import (
	"os"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/work"
)

// Stage is a moment at which rules see a command.
type Stage uint8

// The stages.
const (
	BeforeRun    = Stage(evidence.BeforeRun)
	AfterFailure = Stage(evidence.AfterFailure)
	AfterSuccess = Stage(evidence.AfterSuccess)
)

// Options is the user's settings that rules obey.
type Options struct {
	Skip, Allow []string // rule names
	Toolkit     string   // the root of the toolkit to use, over any other evidence
	LinkFlags   []string // for every CUDA link, in gcc's syntax
	Output      string   // where the output really goes, if a trial run keeps it from its place
}

// Finding is a fault, and either the edits that repair it or advice.
type Finding struct {
	Rule string `json:"rule"`
	// Subject tells one rule's findings on a command apart: a file, a symbol or an option.
	Subject string `json:"subject,omitempty"`
	Why     string `json:"why"`           // the file at fault and the cause, in one sentence
	Fix     string `json:"fix,omitempty"` // what the user can do, if linkshim does not
	// Caveat is what the user must still know after the repair.
	Caveat string `json:"caveat,omitempty"`
	// RunPath is a folder that the loader must be told of, before the repaired output loads.
	RunPath string `json:"run_path,omitempty"`
	// Suspect marks a note on a result that may well work.
	Suspect bool `json:"suspect,omitempty"`

	// Removed and Added are the edits, in the command's own syntax: made, or offered with Fix.
	Removed [][]string `json:"removed,omitempty"`
	Added   [][]string `json:"added,omitempty"`
	// Steps are shell commands that do the work that the repair needs first.
	Steps []string `json:"steps,omitempty"`
}

func publish(f engine.Finding) Finding {
	return Finding{f.Rule, f.Subject, f.Why, f.Fix, f.Caveat, f.RunPath, f.IsNote, f.Removed, f.Added, f.Setup}
}

// Answer is what the rules say about a command.
type Answer struct {
	// Argv is the arguments with the repairs made. They work once the repairs' Steps have been run.
	Argv []string
	// Unset names nvcc's variables whose words have moved into Argv.
	Unset    []string
	Repairs  []Finding
	Problems []Finding // what is left, with advice
}

// Examine applies the rules to a command whose files are in the working folder. messages is what
// the tool printed, if it has run. The repairs are one rule's, so run the repaired command and ask again.
func Examine(cmd *command.Command, stage Stage, messages string, options Options) Answer {
	runner := work.NewRunner(cmd.Output(), os.Environ(), &process.Supervisor{LeaveSignals: true})
	defer runner.Close()
	round := engine.NewSession(runner, cmd.Getenv, engine.Options(options)).Examine(cmd, evidence.Stage(stage), messages)
	return Answer{
		Argv: runner.Public(round.Command.Standalone()), Unset: round.Command.ClearedVariables(),
		Repairs: lists.Map(round.Repairs, publish), Problems: lists.Map(round.Problems, publish),
	}
}
