package flags

import (
	"fmt"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

var NvccOrder = rule.Rule{
	Name: "nvcc-order",
	Summary: "Keeps two libraries that define one symbol in the order that they were typed, once another repair has put one behind -Xlinker. " +
		"nvcc hands the linker its own files first, then the words of -Xlinker, and then the names after -l.",
	Symptoms: []string{"(no message: the program would take the other library's function)"},
	Fix:      "give nvcc all such libraries in one list, as in -Xlinker -lfirst,libsecond.a",

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccLink,
	Check:  checkNvccOrder,
}

func checkNvccOrder(e *evidence.Command) []rule.Finding {
	if !e.Messages.AreStale() || e.Step != command.Link {
		return nil
	}
	libraries := lists.Filter(e.Link().Named(), func(in *link.Input) bool { return in.IsLibrary() && !e.Line.ThroughCompiler(in.Arg) })
	for i, early := range libraries {
		for _, late := range libraries[i+1:] {
			isTurned := late.Arg.Index() < early.Arg.Index() && early.Arg.Reader() != late.Arg.Reader()
			if !isTurned || (!e.WasMovedToLinker(early.Arg) && !e.WasMovedToLinker(late.Arg)) || fspath.SameFile(early.Path, late.Path) {
				continue
			}
			if symbol := e.CommonSymbol(early.Path, late.Path); symbol != "" {
				return rule.One(rule.Repair(late.Path+" "+early.Path,
					fmt.Sprintf("%s and %s both define %s, and nvcc would turn their order round", late.Path, early.Path, evidence.Demangled(symbol)),
					toLinker(early, late)))
			}
		}
	}
	return nil
}

// toLinker moves whichever of the two nvcc still reads itself.
func toLinker(a, b *link.Input) command.Edit {
	if a.Arg.Reader() != command.Nvcc {
		a = b
	}
	if a.SearchName != "" {
		return command.Replace(a.Arg, command.ForLinker("-l"+a.SearchName))
	}
	return repair.ToLinker(a.Arg)
}
