package rewrite

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
)

var nvccBrackets = Rule{
	Name: "nvcc-brackets",
	Summary: "Keeps libraries between the options that bracket them, such as --whole-archive or -Bstatic, which nvcc would move apart. " +
		"A link that succeeds is repaired only if it makes a shared library with none of the archive in it, and otherwise gets a note.",
	Symptoms: []string{"nvcc fatal   : Unknown option '-Wl,--whole-archive'", "(no message: the shared library is empty)"},
	CMake:    "use $<LINK_LIBRARY:WHOLE_ARCHIVE,name>, and let the C++ compiler drive the link",
	Make:     "write the bracket as one list: -Xlinker --whole-archive,libx.a,--no-whole-archive",
	looks:    AfterFailure | AfterSuccess,
	scope:    nvccLinks,
	once:     true,
	check:    checkNvccBrackets,
}

func checkNvccBrackets(p *pass) []Finding {
	translated := p.look == AfterFailure && p.knows(translatedFlags)
	if p.step != command.Link || !translated && (p.look != AfterSuccess || !p.cmd.Has(command.WholeArchive)) {
		return nil
	}
	words, moved, whole := p.bracketed()
	if len(moved) == 0 {
		return nil
	}
	f := repair(fmt.Sprintf("nvcc moves %s away from the linker options that bracket it", moved[0].Value))
	if taken, all := p.membersTaken(whole); !translated && (taken > 0 || all == 0 || !p.isShared()) {
		if taken == all {
			return nil
		}
		f.Why += fmt.Sprintf(", so only %d of %d members are sure to be linked", taken, all)
		f.Fix, f.Suspect = "write the bracket as one list: -Xlinker --whole-archive,"+whole[0].Text+",--no-whole-archive", true
		return one(f)
	}
	var list []string
	for _, a := range words {
		f.edits, list = append(f.edits, command.Remove(a)), append(list, a.Text)
		if a.Role == command.Library {
			list[len(list)-1] = "-l" + a.Value
		}
	}
	f.edits = append(f.edits, command.Append(command.ForLinker(list...)))
	return one(f)
}

// bracketed returns the positional options and the libraries from the first of those on, in the
// order typed; of them, the libraries that nvcc moves; and of those, the ones under --whole-archive.
func (p *pass) bracketed() (words, moved, whole []*command.Arg) {
	inWhole := false
	for a := range p.cmd.All() {
		switch {
		case a.Role.Positional():
			words = append(words, a)
			inWhole = a.Role == command.WholeArchive || inWhole && a.Role != command.NoWholeArchive && a.Role != command.PopState
		case len(words) == 0:
		case a.Role == command.Library, a.Role == command.Input && p.isLibraryFile(a.Value):
			if words = append(words, a); a.Reader == command.Nvcc {
				if moved = append(moved, a); inWhole {
					whole = append(whole, a)
				}
			}
		}
	}
	return words, moved, whole
}

func (p *pass) isLibraryFile(path string) bool {
	kind := p.files.Header(path).Kind
	return kind == objfile.Shared || kind.IsArchive()
}

// membersTaken counts the members of archives, and those that the link has taken.
func (p *pass) membersTaken(archives []*command.Arg) (taken, all int) {
	if p.look != AfterSuccess {
		return 0, 0
	}
	var members []*objfile.Object
	for _, in := range p.link().Named() {
		if in.Kind.IsArchive() && slices.Contains(archives, in.Arg) {
			members = append(members, p.objectsOf(in)...)
		}
	}
	// Sources hide what they need, but what the output defines shows what they were given.
	inOutput := map[string]bool{}
	Location{Path: p.outputPath()}.DefinesAny(func(name string) bool { inOutput[name] = true; return false })
	loaded := map[*objfile.Object]bool{}
	for _, u := range p.resolved().Units {
		loaded[u.Object] = true
	}
	for _, member := range members {
		if loaded[member] || slices.ContainsFunc(member.Defined, func(s objfile.Symbol) bool { return !s.Weak && inOutput[s.Name] }) {
			taken++
		}
	}
	return taken, len(members)
}
