package evidence

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Toolkits tells which toolkit a repair may take a file from.
type Toolkits struct {
	e          *Command
	ofNvcc     lazy[*toolchain.Toolkit]
	own, other lazy[[]*toolchain.Toolkit]
	origin     lazy[Origin]
}

// OfNvcc returns the toolkit of the command's tool, or nil if that is not nvcc.
func (t *Toolkits) OfNvcc() *toolchain.Toolkit {
	if !t.e.IsNvcc() {
		return nil
	}
	return t.ofNvcc.get(func() *toolchain.Toolkit {
		return t.e.ToolkitOfNvcc(t.e.Line.Tool().Path, toolchain.HostTarget())
	})
}

// NvccName names the command's nvcc for people.
func (t *Toolkits) NvccName() string {
	if toolkit := t.OfNvcc(); toolkit != nil && toolkit.Version.IsKnown() {
		return "CUDA " + toolkit.Version.String()
	}
	return "this nvcc"
}

func (t *Toolkits) isForced() bool { return t.e.Settings.Toolkit != "" }

// Own returns the toolkits that the link itself points to, the strongest pointer first.
func (t *Toolkits) Own() []*toolchain.Toolkit {
	return t.own.get(func() []*toolchain.Toolkit {
		target := t.e.Link().Target
		if t.isForced() {
			return t.e.InstalledToolkits(target)
		}
		toolkits := toolchain.Add(nil, t.OfNvcc(), toolchain.Source{Kind: toolchain.ThisNvcc})
		for _, dir := range t.ownFolders() {
			toolkits = toolchain.Add(toolkits, toolchain.ToolkitNear(dir, target), toolchain.Source{Kind: toolchain.OwnFolders})
		}
		return toolkits
	})
}

// ownFolders returns the folders by which the link may point to a toolkit. One of the system's
// counts only if the link takes a CUDA library from there.
func (t *Toolkits) ownFolders() []string {
	var ofLibraries, others []string
	for _, in := range t.e.Link().Named() {
		if in.Path != "" && in.IsCUDA() && !toolchain.IsDriver(in.Name()) {
			ofLibraries = append(ofLibraries, filepath.Dir(in.Path))
		}
	}
	others = append(others, t.e.Link().UserDirs...)
	if include := t.HeaderFolder(); include != "" {
		others = append(others, filepath.Join(include, "..", "lib"))
	}
	for _, d := range t.e.Dependencies() {
		if d.Library != nil && d.Name() == toolchain.Runtime {
			others = append(others, filepath.Dir(d.Library.Path))
		}
	}
	others = lists.Without(others, func(dir string) bool { return IsSystemPath(filepath.Clean(dir)) })
	return lists.Distinct(append(ofLibraries, others...))
}

func (t *Toolkits) others() []*toolchain.Toolkit {
	if t.isForced() {
		return nil
	}
	return t.other.get(func() []*toolchain.Toolkit { return t.e.InstalledToolkits(t.e.Link().Target) })
}

// All returns the link's own toolkits, and then the machine's.
func (t *Toolkits) All() []*toolchain.Toolkit { return slices.Concat(t.Own(), t.others()) }

// Fitting returns the toolkits of the link's CUDA major, best first. If that major would be a
// guess, it returns none, and says so.
func (t *Toolkits) Fitting() ([]*toolchain.Toolkit, *Obstacle) {
	if t.isForced() {
		return t.Own(), nil
	}
	made := t.Origin()
	if made.Clash != "" {
		return nil, &Obstacle{
			Subject: made.Witness,
			Why:     fmt.Sprintf("%s was built with %s and %s, and one runtime cannot serve both", made.Witness, made.Release, made.Clash),
			Fix:     "compile everything with one CUDA major",
		}
	}
	fitting := lists.Filter(t.All(), func(toolkit *toolchain.Toolkit) bool { return made.Allows(toolkit.Version.Major()) })
	if len(fitting) == 0 {
		return nil, nil
	}
	if !slices.Contains(t.Own(), fitting[0]) && !made.IsKnown() {
		agreeing := lists.Filter(fitting, func(toolkit *toolchain.Toolkit) bool { return t.contradiction(toolkit) == nil })
		if len(agreeing) == 0 {
			return nil, t.contradiction(fitting[0])
		}
		fitting = agreeing
	}
	first := fitting[0]
	if rival := toolchain.Rival(fitting); rival != nil && !slices.Contains(t.Own(), first) {
		return nil, &Obstacle{
			Subject: rival.Root,
			Why:     fmt.Sprintf("nothing in the link says which CUDA it was compiled for, and there is both %s (%s) and %s (%s)", first, first.Source, rival, rival.Source),
			Fix:     "put the right toolkit's library folder on the link line with -L, or set LINKSHIM_CUDA to its root",
		}
	}
	chosen := objfile.Exactly(first.Version)
	return lists.Filter(fitting, func(toolkit *toolchain.Toolkit) bool { return chosen.Allows(toolkit.Version.Major()) }), nil
}

// contradiction finds a call that the toolkit's headers cannot have produced. A function whose
// parameters change gets _v2 for one major, and the next major takes the plain name back.
func (t *Toolkits) contradiction(toolkit *toolchain.Toolkit) *Obstacle {
	runtime := cmp.Or(toolkit.Library(toolchain.Runtime), toolkit.Library(toolchain.StaticRuntime)).Path
	for _, ref := range t.e.Resolved().Undefined {
		if !IsRuntimeSymbol(ref.Name) {
			continue
		}
		lacksVersion := strings.HasSuffix(ref.Name, "_v2") && !t.e.Exports(runtime, ref.Name)
		if lacksVersion || (t.e.Exports(runtime, ref.Name+"_v2") && toolkit.Renames(ref.Name)) {
			return &Obstacle{
				Subject: ref.Name,
				Why:     fmt.Sprintf("%s calls %s, so it was compiled with the headers of another major than %s", ref.From.Name, ref.Name, toolkit),
				Fix:     "put the library folder of the toolkit that compiled it on the line with -L, or compile it again with this one",
			}
		}
	}
	return nil
}

// isTooOld reports whether a library is a runtime that is older than the objects' compiler.
func (t *Toolkits) isTooOld(toolkit *toolchain.Toolkit, library *toolchain.Library) bool {
	return toolchain.Family(library.Name) == toolchain.Runtime && !t.isForced() && toolkit.Version.Before(t.Origin().Oldest)
}

// obstacleTo returns what speaks against taking a library of a fitting toolkit, or nil.
func (t *Toolkits) obstacleTo(toolkit *toolchain.Toolkit, library *toolchain.Library) *Obstacle {
	if made := t.Origin(); t.isTooOld(toolkit, library) {
		return &Obstacle{
			Subject: made.Witness,
			Why:     fmt.Sprintf("%s was built with %s, and the runtime of %s is older", made.Witness, made.Release, toolkit),
			Fix:     "put the library folder of the toolkit that compiled it on the line with -L, or set LINKSHIM_CUDA to its root",
		}
	}
	if library.Name == toolchain.Driver {
		return cmp.Or(t.driverObstacle(library.Path), t.Distrust(toolkit, library.Path))
	}
	return t.Distrust(toolkit, library.Path)
}

// GuessedFor returns the toolkit of a library if nothing in the link speaks for its release, or nil.
func (t *Toolkits) GuessedFor(path string) *toolchain.Toolkit {
	toolkit, found := lists.Find(t.All(), func(toolkit *toolchain.Toolkit) bool {
		return toolkit.File(filepath.Base(path)) != nil && toolkit.File(filepath.Base(path)).Path == path
	})
	if !found || slices.Contains(t.Own(), toolkit) || t.Origin().IsKnown() || IsDriverFile(path) {
		return nil
	}
	return toolkit
}

// HowToGet tells the user how to install a library that the link's toolkit lacks.
func (t *Toolkits) HowToGet(library string) string {
	if target := t.e.Link().Target; target != toolchain.HostTarget() {
		return toolchain.HowToInstallTarget(target)
	}
	var release dotted.Version
	if fitting, _ := t.Fitting(); len(fitting) > 0 {
		release = fitting[0].Version
	}
	return toolchain.HowToInstall(library, release) + "; or set LINKSHIM_CUDA to the root of a toolkit that has it"
}

// MayRun reports whether the toolkit has an nvcc that linkshim may start.
func (t *Toolkits) MayRun(toolkit *toolchain.Toolkit) bool {
	return toolkit.Nvcc != "" && (toolkit.Source.Kind == toolchain.NvccOnPath || t.Distrust(toolkit, toolkit.Nvcc) == nil)
}

// Pick returns the first library that pick finds among the fitting toolkits. If there is none for
// a reason that the user should know, it says so.
func (t *Toolkits) Pick(pick func(*toolchain.Toolkit) *toolchain.Library) (*toolchain.Library, *Obstacle) {
	fitting, obstacle := t.Fitting()
	for _, toolkit := range fitting {
		library := pick(toolkit)
		if library == nil || !t.e.Link().Fits(library.Path) {
			continue
		}
		obstacle = t.obstacleTo(toolkit, library)
		if obstacle == nil {
			return library, nil
		}
	}
	holder, exists := lists.Find(t.All(), func(toolkit *toolchain.Toolkit) bool { return pick(toolkit) != nil })
	switch made := t.Origin(); {
	case !exists:
		return nil, nil
	case obstacle == nil && len(fitting) == 0:
		return nil, &Obstacle{
			Subject: made.Witness,
			Why:     fmt.Sprintf("%s was built with %s, and the toolkit at hand is %s", made.Witness, made.Release, holder),
			Fix:     "compile everything with one CUDA major, or set LINKSHIM_CUDA to the root of the matching toolkit",
		}
	}
	return nil, obstacle
}

// Distrust refuses a file that the link does not point to and that someone else could have put there.
func (t *Toolkits) Distrust(toolkit *toolchain.Toolkit, path string) *Obstacle {
	isSearched := slices.ContainsFunc(t.e.Link().Dirs, func(dir string) bool { return fspath.SameFile(dir, filepath.Dir(path)) })
	// Whoever owns the nvcc that the user runs, or a toolkit that the link points to, is trusted already.
	trusted := fspath.SelfAndRoot
	if toolkit.Source.Kind == toolchain.NvccOnPath || slices.Contains(t.Own(), toolkit) {
		trusted = fspath.AnyOwner
	}
	if isSearched || toolkit.Source.Kind == toolchain.Forced || !fspath.OthersCanWrite(path, trusted) {
		return nil
	}
	return &Obstacle{
		Subject: path,
		Why:     fmt.Sprintf("the link needs %s, but other users can write there, so it is not taken on a guess", path),
		Fix:     fmt.Sprintf("name it on the link line, or set LINKSHIM_CUDA=%s if you trust that folder", toolkit.Root),
	}
}

// TrustedFiles returns the file that pick finds in each toolkit, of whatever release, where that may be taken.
func (t *Toolkits) TrustedFiles(pick func(*toolchain.Toolkit) *toolchain.Library) (paths []string) {
	for _, toolkit := range t.All() {
		if library := pick(toolkit); library != nil && t.Distrust(toolkit, library.Path) == nil {
			paths = append(paths, library.Path)
		}
	}
	return paths
}
