package evidence

import (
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
		isNeededToLoad := isModule || (!e.IsShared() && IsRegistration(ref.Name))
		return isNeededToLoad || WasDropped(ref.Name, e.Facts)
	})...)
}
