package rewrite

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
)

var commaSplit = Rule{
	Name:     "comma-split",
	Summary:  "Protects the commas inside one option, such as -Wl,-z,now or -fsanitize=address,undefined, which nvcc tears apart in -Xcompiler and -Xlinker.",
	Symptoms: []string{"unrecognized command-line option '-Wl'", "unrecognized option '-Wp'"},
	CMake:    "use the LINKER: prefix for linker options, and escape other commas in -Xcompiler",
	Make:     "write -Xlinker -z,now for -Wl,-z,now, and escape other commas as '\\,'",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkCommaSplit,
}

func checkCommaSplit(p *pass) []Finding {
	var findings []Finding
	mend := func(whole string, edits ...command.Edit) {
		// Written back as text, a variable that nvcc's shell was meant to expand would be lost.
		if rest := strings.NewReplacer("$ORIGIN", "", "${ORIGIN}", "", "$LIB", "").Replace(whole); !strings.ContainsAny(rest, "$`") {
			findings = append(findings, Finding{Why: "nvcc tears " + whole + " apart at its commas", edits: edits, leaves: translatedFlags})
		}
	}
	for a := range p.cmd.All() {
		linkerWords, forLinker := strings.CutPrefix(a.Text, "-Wl,")
		switch {
		case a.Role == command.Torn && a.Reader == command.GCC && slices.ContainsFunc(strings.Split(a.Text, ",")[2:], fitsBothTools):
			return one(Finding{
				Why: "nvcc tears " + a.Text + " apart at its commas, and its later options could be meant for either tool",
				Fix: "give the compiler's options with -Xcompiler, and the linker's with -Xlinker and no -Wl",
			})
		case a.Role == command.Torn && a.Reader == command.GCC && (p.step != command.Compile || p.said("-W") || p.edited):
			mend(a.Text, command.Replace(a, command.Verbatim(a.Text)))
		case a.Role == command.Torn && a.Reader == command.LD && forLinker && p.step == command.Link:
			mend(a.Text, command.Replace(a, command.Verbatim(strings.Split(linkerWords, ",")...)))
		case a.Reader == command.GCC && strings.HasPrefix(a.Text, "-") && strings.Contains(a.Text, "="):
			whole, edits := a.Text, []command.Edit{}
			for rest := p.cmd.Next(a); rest != nil && rest.AfterComma && rest.Role == command.Input && !fspath.Exists(rest.Text); rest = p.cmd.Next(rest) {
				whole, edits = whole+","+rest.Text, append(edits, command.Remove(rest))
			}
			if len(edits) > 0 {
				mend(whole, append([]command.Edit{command.Replace(a, command.Verbatim(whole))}, edits...)...)
			}
		}
	}
	return merged(findings)
}

func fitsBothTools(option string) bool {
	return strings.HasPrefix(option, "-O") || strings.HasPrefix(option, "-g") && !strings.HasPrefix(option, "-gc-") ||
		slices.Contains([]string{"-static", "-shared", "-pie", "-no-pie", "-w"}, option)
}
