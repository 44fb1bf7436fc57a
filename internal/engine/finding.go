// Package engine takes one command, or one finished file, through the rules.
package engine

import "github.com/linkshim/linkshim/rewrite/rules/flags"

// Options is the user's settings that rules obey.
type Options struct {
	Skip, Allow []string // rule names
	Toolkit     string   // the root of the toolkit to use, over any other evidence
	LinkFlags   []string // for every CUDA link, in gcc's syntax
	Output      string   // where the output really goes, if a trial run keeps it from its place
}

// Finding is a rule's finding as people and the journal get it.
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
	// IsNote marks a note on a result that may well work.
	IsNote bool `json:"suspect,omitempty"`

	// Fatal marks a wrong output that linkshim answers for, which must not be kept.
	Fatal bool `json:"-"`
	// Cause is set for a fault of the whole build, and tells it from others. Choice is what its repair has chosen.
	Cause  []string `json:"-"`
	Choice string   `json:"-"`

	// Removed and Added are the edits, in the command's own syntax: made, or offered with Fix.
	Removed [][]string `json:"removed,omitempty"`
	Added   [][]string `json:"added,omitempty"`
	// Setup is shell commands that do the work that the repair needs first.
	Setup []string `json:"steps,omitempty"`
	// MainSetup is Setup without those that only make folders.
	MainSetup []string `json:"-"`
}

// IsRequested reports whether the edit is one that the user has asked for, and so no repair.
func (f Finding) IsRequested() bool { return f.Rule == flags.SiteFlags.Name }
