package libraries

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
	"github.com/linkshim/linkshim/internal/work"
)

var ShadowedLibrary = rule.Rule{
	Name: "shadowed-library",
	Summary: "Names a CUDA library by its path when an older one, earlier on the search path, hides it and lacks a symbol. " +
		"The order of -L stays as it is.",
	Symptoms: []string{"undefined reference to `cudaGetDeviceProperties_v2'", "undefined reference to `__cudaPopCallConfiguration'"},
	Fix:      "name the library by its full path, or remove the old toolkit",

	Stages: evidence.AfterFailure | evidence.AfterSuccess,
	Scope:  evidence.AnyLink,
	Check:  checkShadowedLibrary,
}

func checkShadowedLibrary(e *evidence.Command) (findings []rule.Finding) {
	if e.Stage == evidence.AfterSuccess {
		return runtimeOfOtherHeaders(e)
	}
	if !e.InScope(evidence.BrokenHostLink) {
		return nil
	}
	for _, m := range repair.OutdatedLibraries(e) {
		if !mayOverrule(e, m) {
			continue
		}
		why := fmt.Sprintf("%s needs %s, which %s has and %s, found first, lacks", m.From.Name, m.Name, m.Better.Path, m.Linked.Path)
		f := rule.Repair(m.Linked.Path, why)
		for _, in := range e.Link().UserInputs() {
			if in.Path == m.Linked.Path {
				f.Edits = append(f.Edits, command.Replace(in.Arg, command.File(m.Better.Path)))
			}
		}
		repair.AddLoaderCaveat(e, &f, m.Better.Path)
		findings = append(findings, f)
	}
	return findings
}

// runtimeOfOtherHeaders keeps headers that linkshim has chosen from meeting the kernels or the runtime of another major.
func runtimeOfOtherHeaders(e *evidence.Command) []rule.Finding {
	if !work.AnyAddedHeadersOrRuntime() || !e.HasNvccOrCUDALib() {
		return nil
	}
	given := lists.Filter(e.UserObjects(), evidence.HasAddedHeaders)
	if len(given) == 0 {
		return nil
	}
	mismatch := func(u *link.Unit, subject, other string) rule.Finding {
		why := fmt.Sprintf("%s was given the headers of %s, and %s", u.Name, e.ReleaseOf(u.Object), other)
		f := rule.Advice(subject, why, "name one toolkit with both -I and -L, and compile again")
		f.Fatal = true
		return f
	}
	if made := e.BuiltWith(); made.Conflict != "" {
		return rule.One(mismatch(given[0], made.File, fmt.Sprintf("%s was built with %s and %s", made.File, made.ReleaseRange, made.Conflict)))
	}
	linked, major := e.LinkedRuntime()
	caller := lists.First(given, func(u *link.Unit) bool { return evidence.CallsRuntime(u.Object) })
	if linked == nil || caller == nil || e.ReleaseOf(caller.Object).Allows(major) {
		return nil
	}
	f := mismatch(caller, linked.Path, fmt.Sprintf("the linker found %s, of CUDA %d", linked.Path, major))
	better, _ := repair.PickLibrary(e, func(t *toolchain.Toolkit) *toolchain.Library { return t.Library(linked.Name()) })
	if better != nil && linked.Arg != nil && linked.SearchName != "" && evidence.IsSystemPath(linked.Path) {
		f.Edits = []command.Edit{command.Replace(linked.Arg, command.File(better.Path))}
	}
	return rule.One(f)
}

// mayOverrule reports whether the better library may take the named one's place. A path or a
// folder on the line is the user's choice. A toolkit elsewhere overrules only the system's leftovers.
func mayOverrule(e *evidence.Command, m repair.OutdatedLibrary) bool {
	dir := filepath.Dir(m.Linked.Path)
	isFromUsersFolder := !evidence.IsSystemPath(dir) &&
		slices.ContainsFunc(e.Link().UserDirs, func(d string) bool { return fspath.SameFile(d, dir) })
	switch {
	case m.Linked.Arg == nil,
		m.Linked.SearchName == "" && m.Toolkit.Origin.Kind != toolchain.Forced,
		isFromUsersFolder && !slices.Contains(e.NamedToolkits(), m.Toolkit):
		return false
	}
	return repair.CheckTrust(e, m.Toolkit, m.Better.Path) == nil
}
