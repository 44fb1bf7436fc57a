package repair

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Which toolkit a repair may take a file from.

// FittingToolkits returns the toolkits of the link's CUDA major, best first. If that major would be a
// guess, it returns none, and says so.
func FittingToolkits(e *evidence.Command) ([]*toolchain.Toolkit, *rule.Finding) {
	if e.Settings.Toolkit != "" {
		return e.OwnToolkits(), nil
	}
	made := e.BuiltWith()
	if made.Clash != "" {
		why := fmt.Sprintf("%s was built with %s and %s, and one runtime cannot serve both", made.File, made.Release, made.Clash)
		return nil, new(rule.Advice(made.File, why, "compile everything with one CUDA major"))
	}
	fitting := lists.Filter(e.AllToolkits(), func(toolkit *toolchain.Toolkit) bool { return made.Allows(toolkit.Version.Major()) })
	if len(fitting) == 0 {
		return nil, nil
	}
	if !slices.Contains(e.OwnToolkits(), fitting[0]) && !made.IsKnown() {
		agreeing := lists.Filter(fitting, func(toolkit *toolchain.Toolkit) bool { return contradiction(e, toolkit) == nil })
		if len(agreeing) == 0 {
			return nil, contradiction(e, fitting[0])
		}
		fitting = agreeing
	}
	first := fitting[0]
	if other := toolchain.OtherMajor(fitting); other != nil && !slices.Contains(e.OwnToolkits(), first) {
		return nil, new(rule.Advice(other.Root,
			fmt.Sprintf("nothing in the link says which CUDA it was compiled for, and there is both %s (%s) and %s (%s)",
				first, first.Source, other, other.Source),
			"put the right toolkit's library folder on the link line with -L, or set LINKSHIM_CUDA to its root"))
	}
	chosen := objfile.Exactly(first.Version)
	return lists.Filter(fitting, func(toolkit *toolchain.Toolkit) bool { return chosen.Allows(toolkit.Version.Major()) }), nil
}

// contradiction finds a call that the toolkit's headers cannot have produced. A function whose
// parameters change gets _v2 for one major, and the next major takes the plain name back.
func contradiction(e *evidence.Command, toolkit *toolchain.Toolkit) *rule.Finding {
	runtime := cmp.Or(toolkit.Library(toolchain.Runtime), toolkit.Library(toolchain.StaticRuntime)).Path
	for _, ref := range e.Resolved().Undefined {
		if !evidence.IsRuntimeSymbol(ref.Name) {
			continue
		}
		lacksVersion := strings.HasSuffix(ref.Name, "_v2") && !e.Exports(runtime, ref.Name)
		if lacksVersion || (e.Exports(runtime, ref.Name+"_v2") && toolkit.Renames(ref.Name)) {
			return new(rule.Advice(ref.Name,
				fmt.Sprintf("%s calls %s, so it was compiled with the headers of another major than %s", ref.From.Name, ref.Name, toolkit),
				"put the library folder of the toolkit that compiled it on the line with -L, or compile it again with this one"))
		}
	}
	return nil
}

// isTooOld reports whether a library is a runtime that is older than the objects' compiler.
func isTooOld(e *evidence.Command, toolkit *toolchain.Toolkit, library *toolchain.Library) bool {
	return toolchain.Family(library.Name) == toolchain.Runtime && e.Settings.Toolkit == "" && toolkit.Version.Before(e.BuiltWith().Oldest)
}

// obstacleTo returns what speaks against taking a library of a fitting toolkit, or nil.
func obstacleTo(e *evidence.Command, toolkit *toolchain.Toolkit, library *toolchain.Library) *rule.Finding {
	if made := e.BuiltWith(); isTooOld(e, toolkit, library) {
		return new(rule.Advice(made.File,
			fmt.Sprintf("%s was built with %s, and the runtime of %s is older", made.File, made.Release, toolkit),
			"put the library folder of the toolkit that compiled it on the line with -L, or set LINKSHIM_CUDA to its root"))
	}
	if library.Name == toolchain.Driver {
		return cmp.Or(driverObstacle(e, library.Path), CheckTrust(e, toolkit, library.Path))
	}
	return CheckTrust(e, toolkit, library.Path)
}

// HowToGet tells the user how to install a library that the link's toolkit lacks.
func HowToGet(e *evidence.Command, library string) string {
	if target := e.Link().Target; target != toolchain.HostTarget() {
		return toolchain.HowToInstallTarget(target)
	}
	var release dotted.Version
	if fitting, _ := FittingToolkits(e); len(fitting) > 0 {
		release = fitting[0].Version
	}
	return toolchain.HowToInstall(library, release) + "; or set LINKSHIM_CUDA to the root of a toolkit that has it"
}

// MayRun reports whether the toolkit has an nvcc that linkshim may start.
func MayRun(e *evidence.Command, toolkit *toolchain.Toolkit) bool {
	return toolkit.Nvcc != "" && (toolkit.Source.Kind == toolchain.NvccOnPath || CheckTrust(e, toolkit, toolkit.Nvcc) == nil)
}

// PickLibrary returns the first library that pick finds among the fitting toolkits. If there is none for
// a reason that the user should know, it says so.
func PickLibrary(e *evidence.Command, pick func(*toolchain.Toolkit) *toolchain.Library) (*toolchain.Library, *rule.Finding) {
	fitting, obstacle := FittingToolkits(e)
	for _, toolkit := range fitting {
		library := pick(toolkit)
		if library == nil || !e.Link().Fits(library.Path) {
			continue
		}
		obstacle = obstacleTo(e, toolkit, library)
		if obstacle == nil {
			return library, nil
		}
	}
	holder, exists := lists.Find(e.AllToolkits(), func(toolkit *toolchain.Toolkit) bool { return pick(toolkit) != nil })
	switch made := e.BuiltWith(); {
	case !exists:
		return nil, nil
	case obstacle == nil && len(fitting) == 0:
		return nil, new(rule.Advice(made.File,
			fmt.Sprintf("%s was built with %s, and the toolkit at hand is %s", made.File, made.Release, holder),
			"compile everything with one CUDA major, or set LINKSHIM_CUDA to the root of the matching toolkit"))
	}
	return nil, obstacle
}

// CheckTrust refuses a file that the link does not point to and that someone else could have put there.
func CheckTrust(e *evidence.Command, toolkit *toolchain.Toolkit, path string) *rule.Finding {
	isSearched := slices.ContainsFunc(e.Link().Dirs, func(dir string) bool { return fspath.SameFile(dir, filepath.Dir(path)) })
	// Whoever owns the nvcc that the user runs, or a toolkit that the link points to, is trusted already.
	trusted := fspath.SelfAndRoot
	if toolkit.Source.Kind == toolchain.NvccOnPath || slices.Contains(e.OwnToolkits(), toolkit) {
		trusted = fspath.AnyOwner
	}
	if isSearched || toolkit.Source.Kind == toolchain.Forced || !fspath.OthersCanWrite(path, trusted) {
		return nil
	}
	return new(rule.Advice(path,
		fmt.Sprintf("the link needs %s, but other users can write there, so it is not taken on a guess", path),
		fmt.Sprintf("name it on the link line, or set LINKSHIM_CUDA=%s if you trust that folder", toolkit.Root)))
}

// TrustedFiles returns the file that pick finds in each toolkit, of whatever release, where that may be taken.
func TrustedFiles(e *evidence.Command, pick func(*toolchain.Toolkit) *toolchain.Library) (paths []string) {
	for _, toolkit := range e.AllToolkits() {
		if library := pick(toolkit); library != nil && CheckTrust(e, toolkit, library.Path) == nil {
			paths = append(paths, library.Path)
		}
	}
	return paths
}

func OldDriver(driver, user, symbol string) rule.Finding {
	return rule.Advice(driver,
		fmt.Sprintf("%s needs %s, and the installed driver, %s, is too old to have it", user, symbol, fspath.Resolved(driver)),
		"upgrade the NVIDIA driver, or build with an older toolkit; "+
			"to build for another machine, put the toolkit's stubs folder on the line with -L")
}

// driverObstacle keeps a stub from standing in for an installed driver that could not load the output.
func driverObstacle(e *evidence.Command, stub string) *rule.Finding {
	dirs := slices.Concat(filepath.SplitList(e.Getenv("LD_LIBRARY_PATH")), toolchain.LoaderDirs("", toolchain.HostTarget()))
	driver := lists.First(fspath.InDirs(dirs, toolchain.DriverSoname), e.IsRealDriver)
	if driver == "" || e.Link().Target != toolchain.HostTarget() {
		return nil
	}
	for _, ref := range e.Resolved().Undefined {
		if e.Exports(stub, ref.Name) && !e.Exports(driver, ref.Name) {
			return new(OldDriver(driver, ref.From.Name, ref.Name))
		}
	}
	return nil
}

// ToolkitThatStillHas returns the end of a sentence of advice, which names a toolkit from before a removal.
func ToolkitThatStillHas(m *evidence.Machine, r toolchain.Removal) string {
	if r.Kind == toolchain.Header && r.Since().Major() < 13 { // the samples were no part of every toolkit
		return ""
	}
	suffix := ""
	if r.Kind == toolchain.Unsynced {
		suffix = ", with -gencode arch=compute_60,code=compute_60"
	}
	older := lists.Filter(m.KnownToolkits(), func(t *toolchain.Toolkit) bool {
		return t.IncludeDir() != "" && t.Version.Before(r.Since())
	})
	if len(older) == 0 {
		return fmt.Sprintf("; or install a CUDA from before %s%s", r.Release, suffix)
	}
	newest := slices.MaxFunc(older, func(a, b *toolchain.Toolkit) int { return slices.Compare(a.Version, b.Version) })
	return fmt.Sprintf("; or build with %s%s", newest, suffix)
}
