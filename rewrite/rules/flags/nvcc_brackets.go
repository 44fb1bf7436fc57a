package flags

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

var NvccBrackets = rule.Rule{
	Name: "nvcc-brackets",
	Summary: "Keeps libraries between the options that bracket them, such as --whole-archive or -Bstatic, which nvcc would move apart. " +
		"A link that succeeds is repaired only if it makes a shared library with none of the archive in it, and otherwise gets a note.",
	Symptoms: []string{"nvcc fatal   : Unknown option '-Wl,--whole-archive'", "(no message: the shared library is empty)"},
	Fix:      "write the bracket as one list, -Xlinker --whole-archive,libx.a,--no-whole-archive, and keep one object as nvcc's own input",

	Stages: evidence.AfterFailure | evidence.AfterSuccess,
	Scope:  evidence.NvccLink,
	Needs:  evidence.TranslatedFlags,
	Once:   true,
	Check:  checkNvccBrackets,
}

func checkNvccBrackets(e *evidence.Command) []rule.Finding {
	writtenForGCC := e.Stage == evidence.AfterFailure && e.Knows(evidence.TranslatedFlags)
	mayHaveLostMembers := e.Stage == evidence.AfterSuccess && e.Line.Has(command.WholeArchive)
	if e.Step != command.Link || (!writtenForGCC && !mayHaveLostMembers) {
		return nil
	}
	b := findBrackets(e)
	if len(b.moved) == 0 {
		return nil
	}
	subject := b.moved[0].Value()
	why := fmt.Sprintf("nvcc moves %s away from the linker options that bracket it", subject)
	if writtenForGCC {
		return rule.One(rule.Repair(subject, why, b.asOneList()...))
	}
	switch taken, all := countMembers(e, b.whole); {
	case taken == all:
		return nil
	case taken == 0 && e.IsShared() && !addsUnmetNeed(e, b.whole):
		return rule.One(rule.Repair(subject, why, b.asOneList()...))
	default:
		return rule.One(rule.Note(subject,
			fmt.Sprintf("%s, so only %d of %d members are sure to be linked", why, taken, all),
			"write the bracket as one list: -Xlinker --whole-archive,"+b.whole[0].Text()+
				",--no-whole-archive, and keep one object, even an empty one, as nvcc's own input"))
	}
}

// brackets is the part of a line whose order matters to the linker.
type brackets struct {
	words []*command.Arg // the positional options, and the libraries from the first of those on
	moved []*command.Arg // those of the libraries that nvcc moves
	whole []*command.Arg // those of the moved ones that stand under --whole-archive
}

func findBrackets(e *evidence.Command) (b brackets) {
	inWhole := false
	for a := range e.Line.All() {
		switch a.Role() {
		case command.WholeArchive:
			inWhole = true
		case command.NoWholeArchive, command.PopState:
			inWhole = false
		}
		if a.Role().Positional() {
			b.words = append(b.words, a)
		}
		if len(b.words) == 0 || !isLibrary(e, a) {
			continue
		}
		b.words = append(b.words, a)
		if a.Reader() == command.Nvcc {
			b.moved = append(b.moved, a)
		}
		if a.Reader() == command.Nvcc && inWhole {
			b.whole = append(b.whole, a)
		}
	}
	return b
}

func isLibrary(e *evidence.Command, a *command.Arg) bool {
	if a.Role() != command.Input {
		return a.Role() == command.Library
	}
	kind := e.Files.Header(a.Value()).Kind
	return kind == objfile.Shared || kind.IsArchive()
}

func (b brackets) asOneList() []command.Edit {
	list := lists.Map(b.words, func(a *command.Arg) string {
		switch {
		case a.Role() == command.Library:
			return "-l" + a.Value()
		case a.Role() == command.Format && a.Value() != "":
			return "--format=" + a.Value()
		}
		return a.Text()
	})
	return append(command.RemoveAll(b.words), command.Append(command.ForLinker(list...)))
}

// addsUnmetNeed reports whether the archives' members need a symbol that the link lacks. A library
// that loads without them would then no longer load.
func addsUnmetNeed(e *evidence.Command, archives []*command.Arg) bool {
	isDefined := func(name string) bool {
		return e.Resolved().Definer(name) != nil || name == "_GLOBAL_OFFSET_TABLE_" || evidence.IsFromDeviceLink(name) ||
			slices.ContainsFunc(e.Link().Inputs, func(in *link.Input) bool { return e.Exports(in.Path, name) })
	}
	return slices.ContainsFunc(membersOf(e, archives), func(member *objfile.Object) bool {
		return slices.ContainsFunc(member.Undefined, func(s objfile.Symbol) bool { return !s.Weak && !isDefined(s.Name) })
	})
}

func membersOf(e *evidence.Command, archives []*command.Arg) (members []*objfile.Object) {
	for _, in := range e.Link().Named() {
		if in.Kind.IsArchive() && slices.Contains(archives, in.Arg) {
			members = append(members, e.ObjectsIn(in.Path)...)
		}
	}
	return members
}

// countMembers counts the members of archives, and those that the link has taken.
func countMembers(e *evidence.Command, archives []*command.Arg) (taken, all int) {
	members := membersOf(e, archives)
	loaded := map[*objfile.Object]bool{}
	for _, u := range e.Resolved().Units {
		loaded[u.Object] = true
	}
	// Sources hide what they need, but what the output defines shows what they were given.
	inOutput := e.Output.Location().AllDefinitions()
	for _, member := range members {
		if loaded[member] || slices.ContainsFunc(member.Defined, func(s objfile.Symbol) bool { return !s.Weak && inOutput[s.Name] }) {
			taken++
		}
	}
	return taken, len(members)
}
