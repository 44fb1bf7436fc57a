package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
)

var CXXStandard = rule.Rule{
	Name:     "cxx-standard",
	Summary:  "Raises the C++ standard to the one that a header's #error asks for.",
	Symptoms: []string{"#error Thrust requires at least C++17.", "#error libcu++ requires at least C++ 17.", "#error C++17 or later compatible compiler is required to use PyTorch."},
	Fix:      "compile every source of the project with that standard",

	Stages: evidence.AfterFailure,
	Scope:  evidence.CUDACompile,
	Check:  checkCXXStandard,
}

func checkCXXStandard(e *evidence.Command) []rule.Finding {
	refusals := lists.Filter(e.Messages.Errors(), evidence.Diagnostic.IsErrorDirective)
	if len(refusals) == 0 || e.Toolkits.HeadersInUse() == "" || e.Messages.Has("the configured host compiler") {
		return nil
	}
	options := standardOptions(e)
	current := currentStandard(e, options)
	wanted, by := current, evidence.Diagnostic{}
	for _, d := range refusals {
		// Of "C++17 or C++20", the first is enough.
		if years := lists.Filter(standardsIn(d.Headline), func(year int) bool { return year > current }); len(years) > 0 && slices.Min(years) > wanted {
			wanted, by = slices.Min(years), d
		}
	}
	if current == 0 || wanted == current {
		return nil
	}
	f := rule.Repair(strconv.Itoa(wanted), fmt.Sprintf("%s refuses a standard before C++%d", filepath.Base(by.File), wanted))
	// No source uses a library under a standard that it refuses, so its types cannot differ between two.
	shared := e.OwnFiles(lists.Map(refusals, func(d evidence.Diagnostic) string { return d.File })...)
	if header, found := lists.Find(shared, func(file evidence.OwnFile) bool { return hasTypeByStandard(file.Text, current, wanted) }); found {
		f.Why += fmt.Sprintf(", and a type in %s is another one under that, so one source alone cannot change", header.Path)
		f.Fix = fmt.Sprintf("compile all of the project with -std=c++%d", wanted)
		return rule.One(f)
	}
	for _, a := range options {
		dialect, _, _ := strings.Cut(standardOf(a), "++")
		f.Edits = append(f.Edits, command.Replace(a, command.Verbatim(fmt.Sprintf("-std=%s++%d", dialect, wanted))))
	}
	if len(options) == 0 {
		dialect := "gnu" // as gcc's default is
		if e.IsNvcc() {
			dialect = "c"
		}
		f.Edits = append(f.Edits, command.Append(command.Verbatim(fmt.Sprintf("-std=%s++%d", dialect, wanted))))
	}
	return rule.One(f)
}

// tellsApart reports whether a test of __cplusplus gives two standards different answers.
func tellsApart(line string, current, wanted int) bool {
	_, test, found := strings.Cut(strings.Join(strings.Fields(line), ""), "__cplusplus")
	number := strings.TrimLeft(test, "<>=!")
	year := dotted.Parse(number).Major()/100 - 2000
	switch operator := test[:len(test)-len(number)]; operator {
	case ">=", "<":
		return found && current < year && year <= wanted
	case ">", "<=":
		return found && current <= year && year < wanted
	}
	return found && (year == current || year == wanted)
}

// hasTypeByStandard looks under such a test for a type, an alias of one, or the data of one.
func hasTypeByStandard(text string, current, wanted int) bool {
	var inType []bool // for each open brace
	opensType, isUnderTest := false, false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		words := evidence.Identifiers(line)
		has := func(names ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
		}
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			isUnderTest = (isUnderTest && !has("endif")) || tellsApart(line, current, wanted)
			continue
		}
		isData := strings.Contains(line, ";") && !strings.ContainsAny(line, "()") && !has("using", "typedef", "static", "friend")
		isMember := isData && len(inType) > 0 && inType[len(inType)-1]
		namesType := len(words) > 0 && slices.Contains([]string{"using", "typedef", "struct", "class", "namespace"}, words[0])
		if isUnderTest && (isMember || namesType) {
			return true
		}
		opensType = opensType || has("struct", "class", "union")
		for _, c := range line {
			switch c {
			case '{':
				inType = append(inType, opensType)
			case '}':
				inType = inType[:max(0, len(inType)-1)]
			}
			opensType = opensType && !strings.ContainsRune("{(;", c)
		}
	}
	return false
}

func standardOptions(e *evidence.Command) []*command.Arg {
	return lists.Filter(slices.Collect(e.Line.All()), func(a *command.Arg) bool { return strings.Contains(standardOf(a), "++") })
}

// standardOf returns the value of a -std option, or "" for any other word.
func standardOf(a *command.Arg) string {
	if a.Reader() == command.Nvcc && a.Name() == "-std" {
		return a.Value()
	}
	if value, isOption := strings.CutPrefix(strings.TrimLeft(a.Text(), "-"), "std="); isOption && a.Reader() == command.GCC {
		return value
	}
	return ""
}

// currentStandard returns the two digits of the oldest standard that the command names, or of the
// compiler's default. It is 0 for a compile that is not of C++.
func currentStandard(e *evidence.Command, options []*command.Arg) int {
	if len(options) > 0 {
		return slices.Min(lists.Map(options, func(a *command.Arg) int {
			_, name, _ := strings.Cut(standardOf(a), "++")
			return dotted.Parse(command.StandardYear(name)).Major()
		}))
	}
	if lists.All(e.Line.Sources(), func(a *command.Arg) bool { return filepath.Ext(a.Value()) == ".c" }) {
		return 0
	}
	date := evidence.MacroValue(e.Ask(link.HostCompiler(e.Line), "-dM", "-E", "-xc++", os.DevNull), "__cplusplus") // as in 201703
	return max(date/100-2000, 3)
}

// standardsIn returns the years in C++17, c++ 17 and C++ 2011.
func standardsIn(text string) (years []int) {
	for _, rest := range strings.Split(strings.ToLower(text), "c++")[1:] {
		if year := dotted.Parse(strings.TrimPrefix(rest, " ")).Major() % 2000; year >= 11 && year < 40 {
			years = append(years, year)
		}
	}
	return years
}
