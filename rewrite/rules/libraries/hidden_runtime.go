package libraries

import (
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

var HiddenRuntime = rule.Rule{
	Name: "hidden-runtime",
	Summary: "Swaps the static runtime for the shared one when a shared library expects the program to supply it. " +
		"The static one's symbols are hidden.",
	Symptoms: []string{"hidden symbol `cudaMalloc' in libcudart_static.a(cudart_static.o) is referenced by DSO"},
	Fix:      "link -lcudart instead of -lcudart_static, or give nvcc -cudart shared",

	Stages: evidence.AfterFailure,
	Scope:  evidence.BrokenHostLink,
	Check:  checkHiddenRuntime,
}

func checkHiddenRuntime(e *evidence.Command) []rule.Finding {
	for _, ref := range e.FatalUndefined() {
		if f := repair.UseSharedRuntime(e, ref); f != nil {
			return rule.One(*f)
		}
	}
	return nil
}
