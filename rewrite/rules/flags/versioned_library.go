package flags

import (
	"path/filepath"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

// VersionedLibrary is the rule versioned-library.
var VersionedLibrary = rule.Rule{
	Name:     "versioned-library",
	Summary:  "Passes a library or object whose name nvcc does not recognise, such as libx.so.1.2, straight to the linker.",
	Symptoms: []string{"nvcc fatal   : Don't know what to do with 'libx.so.1.2'"},
	CMake:    "link the library's unversioned name, or let the C++ compiler link with set_target_properties(app PROPERTIES LINKER_LANGUAGE CXX)",
	Make:     "write -Xlinker libx.so.1.2, or -l:libx.so.1.2 with -L for its folder",
	Clues: []rule.Clue{{
		Patterns: []string{"nvcc fatal*know what to do with*.so."},
		Cause:    "nvcc was given a library whose name ends in a version",
	}},

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Check:  checkVersionedLibrary,
}

func checkVersionedLibrary(e *evidence.Command) []rule.Finding {
	if !e.Messages.Has("Don't know what to do with") && !e.Messages.AreStale() {
		return nil
	}
	var repairs []rule.Finding
	for _, a := range e.BinaryInputs() {
		if path := a.Value(); !command.NvccLinks(path) && filepath.Ext(path) != ".cubin" {
			repairs = append(repairs, rule.Repair(path, "nvcc goes by the ending of a name, and does not know that of "+path, repair.ToLinker(a)))
		}
	}
	return rule.Merged(repairs)
}
