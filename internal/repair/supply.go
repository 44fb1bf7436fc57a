package repair

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Supply returns the repair that adds the CUDA library with a symbol, or the reason why that cannot
// be done. wantsArchives tells that the user asked for a static link.
// The finding's subject is the library's name. It is nil if no library has the symbol.
func Supply(e *evidence.Command, ref link.Reference, wantsArchives bool) *rule.Finding {
	library, obstacle := provider(e, ref, wantsArchives)
	if library == nil {
		return obstacle
	}
	// If the line has that library already and lacks the symbol, it is another version, and two would not mix.
	if in := e.InputNamed(library.Name); in != nil && !e.Exports(in.Path, ref.Name) {
		return nil
	}
	if obstacle := secondCopyObstacle(e, library, ref); obstacle != nil {
		return obstacle
	}
	why := fmt.Sprintf("%s needs %s, which is in %s", ref.From.Name, evidence.Demangled(ref.Name), filepath.Base(library.Path))
	f := rule.Repair(library.Name, why, AddLibrary(e, library.Path, NeedOf(ref)))
	WarnOfChoice(e, &f, library.Path)
	return &f
}

// ShareRuntime returns the repair for a symbol that a shared library needs and that only the
// static runtime on the line has. It is nil for any other.
func ShareRuntime(e *evidence.Command, ref link.Reference) *rule.Finding {
	static := lists.Filter(e.Link().Inputs, func(in *link.Input) bool { return in.Name() == toolchain.StaticRuntime })
	if !ref.FromShared() || len(static) == 0 || !e.Exports(static[0].Path, ref.Name) {
		return nil
	}
	f := rule.Advice(toolchain.Runtime,
		fmt.Sprintf("%s expects the program to supply %s, and the static runtime hides its symbols", ref.From.Name, ref.Name),
		"link the shared runtime instead, or link the library with a runtime of its own")
	toolkit := toolchain.ToolkitNear(filepath.Dir(static[0].Path), e.Link().Target)
	if toolkit == nil || toolkit.Library(toolchain.Runtime) == nil {
		return &f
	}
	for _, in := range static {
		if in.Arg != nil {
			f.Edits = append(f.Edits, command.Remove(in.Arg))
		} else { // nvcc adds it
			f.Edits = append(f.Edits, command.RemoveAll(e.Line.Options(command.Nvcc, "-cudart"))...)
			f.Edits = append(f.Edits, command.Append(command.ForNvcc("-cudart", "shared")))
		}
	}
	shared := toolkit.Library(toolchain.Runtime).Path
	f.Edits = append(f.Edits, AddLibrary(e, shared, BySharedLibrary))
	WarnOfLoader(e, &f, shared)
	return &f
}

// ToSupply returns what the linker insists on, and what a repaired output must not lack although
// the linker would let it.
func ToSupply(e *evidence.Command) []link.Reference {
	if !e.WasRepaired() {
		return e.Required()
	}
	isModule := e.MakesPythonModule()
	return append(e.Required(), lists.Filter(e.Resolved().Undefined, func(ref link.Reference) bool {
		if ref.FromShared() && e.IsShared() {
			return false
		}
		// A C program or Python may load the library, and those have no C++ runtime to lend.
		needsCXXRuntime := strings.HasPrefix(ref.Name, "__gxx_") || strings.HasPrefix(ref.Name, "__cxa_guard")
		isNeededToLoad := isModule || needsCXXRuntime || (!e.IsShared() && evidence.IsRegistration(ref.Name))
		return isNeededToLoad || WasDropped(ref.Name, e.Facts)
	})...)
}

// WasDropped reports whether a name that a repair took off the line would have defined the symbol.
func WasDropped(symbol string, facts evidence.Fact) bool {
	return facts&evidence.DroppedPlaceholder != 0 || (facts&evidence.DroppedLibrary != 0 && toolchain.RetirementWith(symbol) != nil)
}
