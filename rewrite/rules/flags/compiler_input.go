package flags

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

// CompilerInput is the rule compiler-input.
var CompilerInput = rule.Rule{
	Name: "compiler-input",
	Summary: "Takes an object or a library out of nvcc's -Xcompiler, where the host compiler takes it for a second source. " +
		"A link gets it as a linker's input instead.",
	Symptoms: []string{"gcc: fatal error: cannot specify '-o' with '-c', '-S' or '-E' with multiple files"},
	CMake:    "name libraries in target_link_libraries, not in target_link_options",
	Make:     "give the library to nvcc as an input or with -Xlinker, not with -Xcompiler",
	Clues: []rule.Clue{{
		Patterns: []string{"cannot specify*-o*with*-c*multiple files"},
		Cause:    "a library or an object was given as an option of the host compiler",
	}},

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Check:  checkCompilerInput,
}

func checkCompilerInput(e *evidence.Command) []rule.Finding {
	var repairs []rule.Finding
	for _, a := range e.Line.With(command.Input) {
		kind := e.Files.Header(a.Value()).Kind
		isBinary := kind == objfile.Shared || kind == objfile.Relocatable || kind.IsArchive() || command.NvccLinks(a.Value())
		if a.Reader() != command.GCC || !isBinary || kind == objfile.Absent {
			continue
		}
		f := rule.Repair(a.Value(), a.Value()+" is given as an option of the host compiler, which takes it for a second source", command.Remove(a))
		if e.Step == command.Link {
			f.Edits = toLink(e, a)
		}
		repairs = append(repairs, f)
	}
	return rule.Merged(repairs)
}

// toLink keeps the input in its place, which is before all objects, unless nothing else could depend on that.
func toLink(e *evidence.Command, a *command.Arg) []command.Edit {
	input := command.ForLinker(command.File(a.Value()).LinkerWords()...)
	orderMatters := slices.ContainsFunc(slices.Collect(e.Line.All()), func(other *command.Arg) bool { return other.Role().Positional() }) ||
		slices.ContainsFunc(e.Link().Named(), func(in *link.Input) bool { return in.IsLibrary() && in.IsUsers() && in.Arg != a })
	if orderMatters {
		return []command.Edit{command.Replace(a, input)}
	}
	return []command.Edit{command.Remove(a), command.Append(input)}
}
