package sources

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// RemovedName is the rule removed-name.
var RemovedName = rule.Rule{
	Name: "removed-name",
	Summary: "Defines a name that a release of CUDA has removed, where a macro gives its old meaning exactly: the cudaThread functions and some constants. " +
		"For any other it names the release, the replacement, and an installed toolkit that still has it.",
	Symptoms: []string{
		`error: identifier "cudaThreadSynchronize" is undefined`, `error: class "cudaDeviceProp" has no member "clockRate"`,
		"error: texture is not a template", "fatal error: helper_cuda.h: No such file or directory",
	},
	CMake: "write the replacement in the source, or define the old name as the new with add_compile_definitions",
	Make:  "write the replacement in the source, or define the old name as the new with -D in the compiler's flags",
	Clues: []rule.Clue{{
		Patterns: []string{"error*cudaThread*is undefined", "error*cudaThread*not declared", "error*implicit declaration*cudaThread"},
		Cause:    "CUDA 13 removed the cudaThread functions",
		Fix:      "write cudaDeviceSynchronize for cudaThreadSynchronize, cudaDeviceReset for cudaThreadExit, and so on",
	}, {
		Patterns: []string{"error*cudaDeviceProp*has no member", "error*no member named*cudaDeviceProp"},
		Cause:    "CUDA 13 removed that member of cudaDeviceProp",
		Fix:      "ask cudaDeviceGetAttribute for the value, or build with CUDA 12",
	}, {
		Patterns: []string{"error*texture is not a template", "error*cudaBindTexture*undefined"},
		Cause:    "CUDA 12 removed texture references",
		Fix:      "use texture objects, or build with CUDA 11",
	}, {
		Patterns: []string{"error*__shfl*is undefined", "error*without '.sync' is not supported"},
		Cause:    "warp functions without _sync do not exist for sm_70 and later",
		Fix:      "call the _sync form, with the mask of the threads that take part",
	}, {
		Patterns: []string{"error*helper_cuda.h*No such file", "error*helper_functions.h*No such file"},
		Cause:    "the samples' headers are no longer part of the toolkit",
		Fix:      "add the folder Common of github.com/NVIDIA/cuda-samples with -I",
	}},

	Stages: evidence.AfterFailure,
	Scope:  evidence.CUDACompile,
	Check:  checkRemovedName,
}

func checkRemovedName(e *evidence.Command) []rule.Finding {
	release := e.HeaderVersion(e.Toolkits.HeadersInUse())
	var repairs, advice []rule.Finding
	explained := map[string]bool{}
	for _, r := range toolchain.Removals() {
		isGone := r.Kind == toolchain.Unsynced || r.Kind == toolchain.Header || (release.IsKnown() && !release.Before(r.Since()))
		switch {
		case !isGone || !isAtFault(e.Messages, r) || explained[r.Instead]:
		case r.IsRestorable() && isAlsoProjects(e, r.Name):
			advice = append(advice, rule.Advice(r.Name, fmt.Sprintf("%s, and the project has its own of that name, which a macro would rename too", r), "write "+r.Instead+" where CUDA's is meant"))
		case r.IsRestorable():
			if definition := "-D" + r.Name + "=" + r.Instead; !slices.Contains(e.Line.Expanded(), definition) {
				repairs = append(repairs, rule.Repair(r.Name, fmt.Sprintf("%s, which meant %s", r, r.Instead), command.Append(command.Verbatim(definition))))
			}
		default:
			explained[r.Instead] = true
			advice = append(advice, rule.Advice(r.Name, r.String(), r.Instead+e.ToolkitThatStillHas(r)))
		}
	}
	return append(rule.Merged(repairs), advice...)
}

// isAlsoProjects reports whether the project defines a function of that name.
func isAlsoProjects(e *evidence.Command, name string) bool {
	return slices.ContainsFunc(e.OwnFiles(), func(file evidence.OwnFile) bool {
		return slices.ContainsFunc(strings.Split(file.Text, name)[1:], func(rest string) bool {
			parameters, body, _ := strings.Cut(rest, ")")
			body = strings.TrimPrefix(strings.TrimSpace(body), "const")
			return strings.HasPrefix(strings.TrimSpace(parameters), "(") && strings.HasPrefix(strings.TrimSpace(body), "{")
		})
	})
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
