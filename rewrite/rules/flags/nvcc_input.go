package flags

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/work"
)

var NvccInput = rule.Rule{
	Name:     "nvcc-input",
	Summary:  "Gives nvcc an empty archive when other repairs have moved all of its inputs behind -Xlinker.",
	Symptoms: []string{"nvcc fatal   : No input files specified"},
	Fix:      "give nvcc one object of its own, even an empty one",

	Stages: evidence.AfterFailure | evidence.AfterSuccess,
	Scope:  evidence.NvccLink,
	Check:  checkNvccInput,
}

func checkNvccInput(e *evidence.Command) []rule.Finding {
	isNvccs := func(a *command.Arg) bool { return a.Reader() == command.Nvcc }
	if !e.Messages.AreStale() || slices.ContainsFunc(e.Line.With(command.Input), isNvccs) {
		return nil
	}
	blank := e.ScratchPath("blank.a")
	f := rule.Repair("inputs", "nvcc insists on one input of its own", command.Append(command.ForNvcc(blank)))
	f.Work = []work.Item{work.WriteFile{Path: blank, Text: "!<arch>\n"}}
	return rule.One(f)
}
