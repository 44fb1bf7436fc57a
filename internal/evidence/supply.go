package evidence

import (
	"strings"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
)

// ToSupply returns what the linker insists on, and what a repaired output must not lack although
// the linker would let it.
func (e *Command) ToSupply() []link.Reference {
	if !e.WasRepaired() {
		return e.Required()
	}
	isModule := e.Output.IsPythonModule()
	return append(e.Required(), lists.Filter(e.Resolved().Undefined, func(ref link.Reference) bool {
		if ref.FromShared() && e.IsShared() {
			return false
		}
		// A C program or Python may load the library, and those have no C++ runtime to lend.
		needsCXXRuntime := strings.HasPrefix(ref.Name, "__gxx_") || strings.HasPrefix(ref.Name, "__cxa_guard")
		isNeededToLoad := isModule || needsCXXRuntime || (!e.IsShared() && IsRegistration(ref.Name))
		return isNeededToLoad || WasDropped(ref.Name, e.Facts)
	})...)
}
