package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

var nvccBrackets = Rule{
	Name: nvccBracketsName,
	Summary: "Keeps libraries between the options that bracket them, such as --whole-archive or -Bstatic, which nvcc would move apart. " +
		"Drops the user's groups, since nvcc puts everything in one.",
	Symptoms: []string{"nvcc fatal   : Unknown option '-Wl,--whole-archive'", "may not nest groups", "(no message: the shared library is empty)"},
	CMake:    "use $<LINK_LIBRARY:WHOLE_ARCHIVE,name>, and let the C++ compiler drive the link",
	Make:     "write the bracket as one list: -Xlinker --whole-archive,libx.a,--no-whole-archive",
	looks:    AfterFailure | AfterSuccess,
	scope:    nvccLinks,
	check:    checkNvccBrackets,
}

const nvccBracketsName = "nvcc-brackets"

func checkNvccBrackets(p *pass) []Finding {
	translated := p.hasApplied(gccFlagsName) || p.hasApplied(commaSplitName)
	if groups := p.cmd.With(command.StartGroup, command.EndGroup); len(groups) > 0 && p.look == AfterFailure && (translated || p.linkerFailed() && p.said("group")) {
		f := repair("nvcc puts all inputs into one group, and gold and lld allow none inside it")
		for _, a := range groups {
			f.edits = append(f.edits, command.Remove(a))
		}
		return one(f)
	}
	if p.edited && !slices.ContainsFunc(p.cmd.With(command.Input), func(a *command.Arg) bool { return a.Reader == command.Nvcc }) {
		blank := p.scratch("blank.a")
		f := repair("nvcc insists on one input of its own", command.Append(command.ForNvcc(blank)))
		f.work = []Work{WriteFile{blank, "!<arch>\n"}}
		return one(f)
	}
	if p.step != command.Link || p.hasApplied(nvccBracketsName) || !translated && !p.cmd.Has(command.WholeArchive) {
		return nil
	}
	words, moved, whole := p.bracketed()
	if len(moved) == 0 || (p.look != AfterFailure || !translated) && !slices.ContainsFunc(whole, p.leftOut) {
		return nil
	}
	f := repair(fmt.Sprintf("nvcc would move %s away from the linker options that bracket it", moved[0].Value))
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

// leftOut reports whether a shared library that was to hold all of an archive has none of it.
func (p *pass) leftOut(a *command.Arg) bool {
	if p.look != AfterSuccess || !p.isShared() {
		return false
	}
	at := slices.IndexFunc(p.link().Inputs, func(in *link.Input) bool { return in.Arg == a && in.Kind.IsArchive() })
	if at < 0 {
		return false
	}
	archive := p.link().Inputs[at]
	return len(p.resolved().Where(func(u *link.Unit) bool { return u.Input == archive })) == 0 &&
		!Location{Path: p.outputPath()}.DefinesAny(func(name string) bool { return !strings.HasPrefix(name, "_Z") && p.exports(archive.Path, name) })
}
