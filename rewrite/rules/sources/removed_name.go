package sources

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var RemovedName = rule.Rule{
	Name: "removed-name",
	Summary: "Defines a name that a release of CUDA has removed, where a macro gives its old meaning exactly: the cudaThread functions and some constants. " +
		"For any other it names the release, the replacement, and an installed toolkit that still has it.",
	Symptoms: []string{
		`error: identifier "cudaThreadSynchronize" is undefined`, `error: class "cudaDeviceProp" has no member "clockRate"`,
		"error: texture is not a template", "fatal error: helper_cuda.h: No such file or directory",
	},
	Fix: "write the replacement in the source",

	Stages: evidence.AfterFailure,
	Scope:  evidence.CUDACompile,
	Check:  checkRemovedName,
}

func checkRemovedName(e *evidence.Command) []rule.Finding {
	release := e.HeaderVersion(e.HeadersInUse())
	var repairs, advice []rule.Finding
	explained := map[string]bool{}
	for _, r := range toolchain.Removals() {
		isGone := r.Kind == toolchain.Unsynced || r.Kind == toolchain.Header || (release.IsKnown() && !release.Before(r.Since()))
		switch {
		case !isGone || !isAtFault(e.Messages, r) || explained[r.Instead]:
		case r.IsRestorable():
			f := rule.Advice(r.Name, fmt.Sprintf("%s, which meant %s", r, r.Instead), "write "+r.Instead+" where CUDA's is meant")
			f.Edits = []command.Edit{command.Append(command.Verbatim("-D" + r.Name + "=" + r.Instead))}
			repairs = append(repairs, f)
		default:
			explained[r.Instead] = true
			advice = append(advice, rule.Advice(r.Name, r.String(), r.Instead+repair.ToolkitThatStillHas(e.Machine, r)))
		}
	}
	return append(rule.Merged(repairs), advice...)
}

// isAtFault reports whether an error is about the name.
func isAtFault(messages *evidence.Messages, r toolchain.Removal) bool {
	switch r.Kind {
	case toolchain.Header:
		return messages.MissingHeader() == r.Name
	case toolchain.Unsynced: // ptxas knows only the instruction
		instruction := map[string]string{"__shfl": "shfl", "__ballot": "vote"}[r.Name]
		if instruction != "" && messages.Has("Instruction '"+instruction+"' without '.sync'") {
			return true
		}
	}
	return messages.Has(r.Name) && slices.ContainsFunc(messages.Errors(), func(d evidence.Diagnostic) bool {
		// gcc suggests a similar name after a semicolon.
		complaint, _, _ := strings.Cut(d.Headline, ";")
		names := func(text, name string) bool { return slices.Contains(evidence.Identifiers(text), name) }
		switch {
		case r.Kind == toolchain.Member:
			return names(complaint, r.Name) && names(complaint, "cudaDeviceProp")
		case r.Kind == toolchain.Signature: // the error may name only a type, and a macro adds a version to the name
			isAboutArguments := strings.Contains(complaint, "argument") || strings.Contains(complaint, "conver") || strings.Contains(complaint, "call")
			return isAboutArguments && (names(d.Excerpt, r.Name) || strings.Contains(complaint, r.Name+"_v"))
		case !strings.HasPrefix(r.Name, "cu") && !strings.HasPrefix(r.Name, "CU") && r.Kind == toolchain.Name: // a common word
			return names(complaint, r.Name) && (strings.Contains(strings.ReplaceAll(d.Excerpt, " ", ""), r.Name+"<") || r.Name == "textureReference")
		}
		return names(complaint, r.Name)
	})
}
