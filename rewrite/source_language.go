package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
)

var sourceLanguage = Rule{
	Name:     "source-language",
	Summary:  "Stops -x cu from making nvcc read objects and libraries as source.",
	Symptoms: []string{"warning: null character(s) ignored", "error: unrecognized token"},
	CMake:    "set the LANGUAGE property of the source files to CUDA instead of passing -x cu",
	Make:     "put -x cu in the compile flags, not in the compiler variable",
	looks:    AfterFailure,
	scope:    nvccLinks,
	check:    checkSourceLanguage,
}

func checkSourceLanguage(p *pass) []Finding {
	option := p.cmd.Option(command.Nvcc, "-x")
	if option == nil {
		return nil
	}
	binaries := p.binaryInputs()
	if len(binaries) == 0 {
		return nil
	}
	f := repair(fmt.Sprintf("-x %s holds for every input, so nvcc reads %s as source", option.Value, binaries[0].Value))
	needed := slices.ContainsFunc(p.cmd.Sources(), func(a *command.Arg) bool {
		return !slices.Contains(binaries, a) && filepath.Ext(a.Value) != "."+option.Value
	})
	if needed {
		for _, a := range binaries {
			f.edits = append(f.edits, toLinker(a))
		}
		return one(f)
	}
	f.edits = append(f.edits, command.RemoveAll(p.cmd.Options(command.Nvcc, "-x"))...)
	return one(f)
}
