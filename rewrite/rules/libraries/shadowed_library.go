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

// runtimeOfOtherHeaders keeps headers that linkshim has chosen from meeting the runtime of another major.
func runtimeOfOtherHeaders(e *evidence.Command) []rule.Finding {
	if !work.AnyRepairRecorded() || !e.HasNvccOrCUDALib() {
		return nil
	}
	if f, found := kernelsOfOtherHeaders(e); found {
		return rule.One(f)
	}
	linked, major := e.LinkedRuntime()
	if linked == nil {
		return nil
	}
	for _, u := range e.UserObjects() {
		if !evidence.CallsRuntime(u.Object) || e.ReleaseOf(u.Object).Allows(major) || !hasAddedHeaders(u) {
			continue
		}
		f := rule.Advice(linked.Path,
			fmt.Sprintf("%s was given the headers of %s, and the linker found %s, of CUDA %d", u.Name, e.ReleaseOf(u.Object), linked.Path, major),
			nameOneToolkit)
		f.Fatal = true
		better, _ := repair.PickLibrary(e, func(t *toolchain.Toolkit) *toolchain.Library { return t.Library(linked.Name()) })
		if better != nil && linked.Arg != nil && linked.SearchName != "" && evidence.IsSystemPath(linked.Path) {
			f.Edits = []command.Edit{command.Replace(linked.Arg, command.File(better.Path))}
		}
		return rule.One(f)
	}
	return nil
}

// kernelsOfOtherHeaders is for a build that runs another nvcc than the one whose headers linkshim has chosen.
func kernelsOfOtherHeaders(e *evidence.Command) (f rule.Finding, found bool) {
	kernels := lists.First(e.UserObjects(), func(u *link.Unit) bool { return u.DeviceBytes > 0 })
	for _, u := range e.UserObjects() {
		if kernels == nil || u.DeviceBytes > 0 || !hasAddedHeaders(u) {
			continue
		}
		given, compiler := e.ReleaseOf(u.Object), e.ReleaseOf(kernels.Object)
		if _, agree := given.Intersect(compiler); !agree {
			why := fmt.Sprintf("%s was given the headers of %s, and %s was built with %s", u.Name, given, kernels.Name, compiler)
			f = rule.Advice(u.Name, why, nameOneToolkit)
			f.Fatal = true
			return f, true
		}
	}
	return f, false
}

const nameOneToolkit = "name one toolkit with both -I and -L, and compile again"

func hasAddedHeaders(u *link.Unit) bool {
	record := work.LoadRecord(u.Location)
	return record != nil && record.AddedHeaders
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
