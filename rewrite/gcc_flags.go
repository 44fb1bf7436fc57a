package rewrite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
)

var gccFlags = Rule{
	Name: "gcc-flags",
	Summary: "Passes options that only gcc knows through -Xcompiler or -Xlinker, and respells gcc's values for nvcc's own options. " +
		"This very nvcc is asked about each, so an option that it accepts is never touched.",
	Symptoms: []string{"nvcc fatal   : Unknown option '-fPIC'", "nvcc fatal   : Value 'gnu++17' is not defined for option 'std'", "nvcc fatal   : 's': expected a number"},
	CMake:    "guard host options with $<COMPILE_LANGUAGE:CXX>, and give CUDA sources -Xcompiler=OPTION",
	Make:     "keep nvcc's flags apart from CXXFLAGS and LDFLAGS, with -Xcompiler and -Xlinker as in the diff",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkGCCFlags,
}

func checkGCCFlags(p *pass) []Finding {
	if !p.said("Unknown option '", "is not defined for option", "expected a number", "Don't know what to do with '@", "argument expected after") {
		return nil
	}
	var edits []command.Edit
	var rejected []string
	var taken *command.Arg // the value of the option before
	for a := range p.cmd.All() {
		if a.Reader != command.Nvcc || a == taken {
			continue
		}
		words := []string{a.Text}
		next := p.cmd.Next(a)
		if a.Role == command.Unknown && command.GCC.TakesValue(a.Text) && next != nil {
			words = append(words, next.Text)
		}
		pieces := p.forGCCFlag(a, words)
		if pieces == nil || a.Role != command.Input && p.nvccAccepts(p.cmd.Words(a)...) {
			continue
		}
		// nvcc takes the next word for the value of -O and -Werror, which need none in gcc.
		edits, rejected = append(edits, command.ReplaceWord(a, pieces...)), append(rejected, a.Text)
		if len(words) == 2 {
			edits, taken = append(edits, command.ReplaceWord(next)), next
		}
		if a.Name() == "-O" { // nvcc's own level would come later on the host's line, and win
			for _, earlier := range p.cmd.Options(command.Nvcc, "-O") {
				if earlier.Index() < a.Index() && isNumber(earlier.Value) {
					edits = append(edits, command.Remove(earlier))
				}
			}
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return one(Finding{Why: "nvcc does not take gcc's spelling of " + strings.Join(rejected, " "), edits: edits, leaves: translatedFlags})
}

// nvccAccepts asks nvcc, which reads its options before it misses its inputs.
func (p *pass) nvccAccepts(words ...string) bool {
	answer := p.ask(append([]string{p.cmd.Tool.Path}, words...)...)
	return !strings.Contains(answer, "nvcc fatal") || strings.Contains(answer, "No input files")
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// forGCCFlag returns nvcc's way to say what the words mean to gcc, or nil if they are not
// surely gcc's. A slip such as -use_fast_mat must stay an error, though gcc would take it for -u.
func (p *pass) forGCCFlag(a *command.Arg, words []string) []command.Piece {
	text := a.Text
	switch name := a.Name(); {
	case a.Role == command.Input && strings.HasPrefix(text, "@"):
		if file, err := command.Parse(command.Tool{Grammar: command.GCC}, words, p.cmd.Getenv); err == nil && file.Has(command.Holder) {
			return []command.Piece{command.ForNvcc(file.Expanded()...)}
		}
		return nil
	case name == "-std":
		return p.forStandard(a)
	case name == "-O" && !isNumber(a.Value), name == "-m" && !isNumber(a.Value):
	case name == "-Werror" && (text != name || strings.HasPrefix(a.Value, "-") || a.Value == "" || fspath.Exists(a.Value)):
	case a.Role != command.Unknown:
		return nil
	case !isGCCFlag(text):
		for _, option := range [...]string{"-isystem", "-include", "-MF", "-MT", "-x"} {
			if value, joined := strings.CutPrefix(text, option); joined && !strings.HasPrefix(value, "-") {
				return []command.Piece{command.ForNvcc(option, value)}
			}
		}
		return nil
	}
	// These change the layout of types, which host and device must agree on.
	if slices.ContainsFunc([]string{"-fshort-enums", "-fshort-wchar", "-fpack-struct", "-mx32"}, func(o string) bool { return strings.HasPrefix(text, o) }) {
		return nil
	}
	pieces, _ := command.FromGCC(words...)
	return pieces
}

func isGCCFlag(text string) bool {
	return slices.ContainsFunc([]string{
		"-f", "-W", "-ggdb", "-gdwarf", "-gz", "-gsplit-dwarf", "-gno-", "-grecord-", "-pedantic", "-static", "--static", "-shared-lib", "-nostd",
		"-iquote", "-idirafter", "-isysroot", "-imacros", "--sysroot", "-stdlib=", "-specs", "--specs", "--param", "-B", "-T",
	}, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) || slices.Contains([]string{
		"-g0", "-g1", "-g2", "-g3", "-pthread", "-pipe", "-rdynamic", "-pie", "-no-pie", "-s", "-z", "-u", "-p", "-ansi",
		"--coverage", "-nodefaultlibs", "-Xassembler", "-Xpreprocessor",
	}, text)
}

// forStandard keeps a C++ standard with nvcc, whose own front end has to know it.
func (p *pass) forStandard(a *command.Arg) []command.Piece {
	if a.Text == "-std" {
		return nil
	}
	_, year, isCXX := strings.Cut(a.Value, "++")
	if !isCXX {
		if slices.ContainsFunc(p.cmd.Sources(), func(source *command.Arg) bool { return filepath.Ext(source.Value) != ".c" }) {
			return nil
		}
		return []command.Piece{command.ForCompiler("-std=" + a.Value)}
	}
	drafts := map[string]string{"98": "03", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}
	if standard := "c++" + cmp.Or(drafts[year], year); standard != a.Value && p.nvccAccepts("-std="+standard) {
		pieces := []command.Piece{command.ForNvcc("-std=" + standard)}
		if strings.HasPrefix(a.Value, "gnu") { // the dialect shows in the library, as in is_integral<__int128>
			pieces = append(pieces, command.ForCompiler("-std="+a.Value))
		}
		return pieces
	}
	return nil
}
