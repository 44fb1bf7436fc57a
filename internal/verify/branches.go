package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// archBranches looks for code that an added architecture gets from a test of __CUDA_ARCH__, and
// that none of the project's own architectures got. Such a kernel may be empty. If all of the
// project's architectures are retired, its maintainer has no other choice either, so that is a note.
func (v *verifier) archBranches() *Problem {
	listed, built := virtualArchs(v.repairs[0].Before), virtualArchs(v.final)
	isListed := func(arch int) bool { return slices.Contains(listed, arch) }
	if len(listed) == 0 || lists.All(built, isListed) {
		return nil
	}
	for _, p := range lists.Without(v.finalPasses(), func(p pass) bool { return p.arch == 0 || isListed(p.arch) }) {
		if macro := v.staleMacro(p, listed); macro != "" {
			return &Problem{
				Repair: v.firstRepairThatChanges(0, archWords),
				Why:    fmt.Sprintf("%s would still tell the code of the retired architecture", macro),
				Fix:    fmt.Sprintf("set the project's own variable for the architecture, to %d or later", p.arch/10),
			}
		}
		if test := v.untriedBranch(p, listed); test != "" {
			return &Problem{
				Repair: v.firstRepairThatChanges(0, archWords),
				Why:    fmt.Sprintf("the test of __CUDA_ARCH__ at %s gives compute_%d code that the project never built", test, p.arch/10),
				IsNote: !slices.ContainsFunc(built, isListed),
			}
		}
	}
	return nil
}

// virtualArchs returns the values that __CUDA_ARCH__ takes in a command.
func virtualArchs(cmd *command.Command) []int {
	return lists.Distinct(lists.Map(evidence.ArchRequests(cmd), func(r evidence.ArchRequest) int { return 10 * r.Virtual.Number }))
}

func archWords(cmd *command.Command) []string {
	return lists.Map(evidence.ArchOptions(cmd), (*command.Arg).Value)
}

// staleMacro returns a -D that holds the number of the project's only architecture, if the new number would change the code.
func (v *verifier) staleMacro(p pass, listed []int) string {
	for _, option := range v.final.PreprocessorOptions() {
		name, value, _ := strings.Cut(option, "=")
		for _, divisor := range []int{1, 10} {
			if len(listed) > 1 || !strings.HasPrefix(name, "-D ") || value != strconv.Itoa(listed[0]/divisor) {
				continue
			}
			updated := p
			updated.shell += " " + name + "=" + strconv.Itoa(p.arch/divisor)
			units := v.preprocessAll(p, updated)
			differs := func(f *file) bool { return !maps.Equal(activeLines(f), activeLines(units[1].byPath[f.path])) }
			if slices.ContainsFunc(units[0].files, func(f *file) bool { return !strings.HasPrefix(f.path, "<") && differs(f) }) {
				return option
			}
		}
	}
	return ""
}

// untriedBranch returns the place of a test whose outcome in this pass is none of the listed architectures', or "".
func (v *verifier) untriedBranch(p pass, listed []int) string {
	added := v.preprocess(p)
	own := lists.Without(added.files, func(f *file) bool {
		if strings.HasPrefix(f.path, "<") || f.isPlatform() {
			return true
		}
		_, isInstalled := f.library()
		return isInstalled
	})
	if !slices.ContainsFunc(own, func(f *file) bool { return lastArchTest(f.path, -1) > 0 }) {
		return ""
	}
	others := v.preprocessAll(lists.Map(listed, p.forArch)...)
	for _, f := range slices.Backward(own) { // a header's test also changes the text of what includes it
		if line := comparesForEquality(f, p.arch, others); line > 0 {
			return fmt.Sprintf("%s:%d", f.path, line)
		}
		archs := append([]int{p.arch}, listed...)
		tried := lists.Map(others, func(u *unit) map[int]string { return textOf(u.byPath[f.path], archs) })
		if line := firstUntried(textOf(f, archs), tried); line > 0 {
			return fmt.Sprintf("%s:%d", f.path, max(lastArchTest(f.path, line), 1))
		}
	}
	return ""
}

// comparesForEquality returns a line that tests the architecture with == or != in C++, which the preprocessor leaves open, or 0.
func comparesForEquality(f *file, arch int, others []*unit) int {
	number := strconv.Itoa(arch)
	return lists.First(slices.Sorted(maps.Keys(f.code)), func(line int) bool {
		isOwnText := lists.All(others, func(u *unit) bool { return u.byPath[f.path].codeLines()[line] != f.code[line] })
		return isOwnText && lists.AnyIn(f.code[line], number+"==", number+"!=", "=="+number, "!="+number)
	})
}

// activeLines is empty for a file that was not included, which is nil.
func activeLines(f *file) map[int]bool {
	lines := map[int]bool{}
	if f == nil {
		return lines
	}
	for line := range f.code {
		lines[line] = true
	}
	for _, d := range lists.Without(f.directives, func(d directive) bool { return d.included != nil && d.included.isPlatform() }) {
		lines[d.line] = true
	}
	return lines
}

// textOf returns a file's active lines, in which the architectures' numbers are left out.
func textOf(f *file, archs []int) map[int]string {
	text := map[int]string{}
	for line := range activeLines(f) {
		text[line] = "\n" + f.code[line]
		for _, arch := range archs {
			text[line] = strings.ReplaceAll(text[line], strconv.Itoa(arch), "")
		}
	}
	return text
}

// firstUntried returns the start of the conditional stretch from which a file's text is that of no tried pass, or 0.
func firstUntried(text map[int]string, tried []map[int]string) (start int) {
	all := maps.Clone(text)
	for _, other := range tried {
		maps.Copy(all, other)
	}
	alike := tried
	for _, line := range slices.Sorted(maps.Keys(all)) {
		isSame := func(other map[int]string) bool { return other[line] == text[line] }
		if lists.All(tried, isSame) {
			start = 0
			continue
		}
		start, alike = cmp.Or(start, line), lists.Filter(alike, isSame)
		if len(alike) == 0 {
			return start
		}
	}
	return 0
}

// lastArchTest returns the last line that tests the architecture, up to a line or else in the whole file, or 0.
func lastArchTest(path string, upTo int) (found int) {
	for i, line := range strings.Split(fspath.Text(path), "\n") {
		if lists.AnyIn(line, "__CUDA_ARCH", "NV_IF_TARGET", "NV_IF_ELSE_TARGET", "NV_DISPATCH_TARGET") && (upTo < 0 || i < upTo) {
			found = i + 1
		}
	}
	return found
}
