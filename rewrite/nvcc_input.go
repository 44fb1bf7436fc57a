package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/command"
)

var nvccInput = Rule{
	Name:     "nvcc-input",
	Summary:  "Gives nvcc an empty archive when other repairs have moved all of its inputs behind -Xlinker.",
	Symptoms: []string{"nvcc fatal   : No input files specified"},
	CMake:    "let the C++ compiler drive the link",
	Make:     "give nvcc one object of its own, even an empty one",
	looks:    AfterFailure | AfterSuccess,
	scope:    nvccLinks,
	check:    checkNvccInput,
}

func checkNvccInput(p *pass) []Finding {
	if !p.edited || slices.ContainsFunc(p.cmd.With(command.Input), func(a *command.Arg) bool { return a.Reader == command.Nvcc }) {
		return nil
	}
	blank := p.scratch("blank.a")
	f := repair("nvcc insists on one input of its own", command.Append(command.ForNvcc(blank)))
	f.work = []Work{WriteFile{blank, "!<arch>\n"}}
	return one(f)
}
