package rewrite

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Replacing objects by copies that are compiled again, for the rules that need that.

// recompile returns the edits and the work that put new copies of the units into the link.
// The user's objects and archives stay as they are.
func (p *pass) recompile(units []*link.Unit, option string) (edits []command.Edit, work []Work) {
	var order []string
	members := map[string]map[Location]string{}
	copies := map[string]string{}
	for _, u := range units {
		output, path := p.scratch("object.o"), u.Input.Path
		ids := objfile.Suffixes(u.Defined, wrapperPrefix)
		held := slices.ContainsFunc(ids, func(id string) bool { return p.resolved().Definer(registerPrefix+id) != nil })
		work = append(work, Recompile{Object: u.Location, Name: u.Name, Option: option, Output: output, SameModuleID: held})
		if !u.InArchive() {
			copies[path] = output
			continue
		}
		if members[path] == nil {
			members[path], order = map[Location]string{}, append(order, path)
		}
		members[path][u.Location] = output
	}
	for _, path := range order {
		copies[path] = p.scratch("archive.a")
		work = append(work, Repack{path, members[path], copies[path]})
	}
	for _, in := range p.link().Named() {
		if replacement := copies[in.Path]; replacement != "" {
			edits = append(edits, command.Replace(in.Arg, command.File(replacement)))
		}
	}
	return edits, work
}

// canRecompile reports whether the unit's compile was noted, and its place on the line can be edited.
func (p *pass) canRecompile(u *link.Unit) bool {
	return u.Input.Script == "" && p.host.Noted(u.Location)
}

// userObjects returns the objects and archive members that the user's words bring into the link.
func (p *pass) userObjects() []*link.Unit {
	return p.resolved().Where(func(u *link.Unit) bool {
		return u.Kind == objfile.Relocatable && u.Input.Arg != nil && !toolchain.IsCUDA(u.Input.Name())
	})
}

func andOthers(units []*link.Unit) string {
	if len(units) == 1 {
		return units[0].Name
	}
	return fmt.Sprintf("%s (and %d more)", units[0].Name, len(units)-1)
}
