package sources

import (
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
)

var Permissive = rule.Rule{
	Name:     "permissive",
	Summary:  "Offers -fpermissive for a source whose only errors are ones that gcc can let pass with it.",
	Symptoms: []string{"error: invalid conversion from 'void*' to 'float*' [-fpermissive]"},
	Cost:     "gcc accepts code that is not valid C++, such as a cast that cuts a pointer short",
	Fix:      "correct the source, or compile it with -fpermissive (for nvcc, -Xcompiler -fpermissive)",

	Stages: evidence.AfterFailure,
	Scope:  evidence.CUDACompile,
	Check:  checkPermissive,
}

func checkPermissive(e *evidence.Command) []rule.Finding {
	errors := e.Messages.Errors()
	if len(errors) == 0 || !lists.All(errors, func(d evidence.Diagnostic) bool { return strings.Contains(d.Message, "-fpermissive") }) {
		return nil
	}
	place := errors[0].Place()
	f := rule.Advice(place, place+" is not valid C++, and gcc lets it pass only with -fpermissive", "correct it, or add -fpermissive")
	f.Edits = []command.Edit{command.Append(command.ForCompiler("-fpermissive"))}
	return rule.One(f)
}
