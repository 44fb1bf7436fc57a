package verify

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
)

// archBranches looks for code that an added architecture gets from a test of __CUDA_ARCH__, and
// that none of the project's own architectures got. Such a kernel may be empty. If all of the
// project's architectures are retired, its maintainer has no other choice either, so that is a note.
func (v *verifier) archBranches() *Problem {
	listed, built := virtualArchs(v.steps[0].Before), virtualArchs(v.final)
	isListed := func(arch int) bool { return slices.Contains(listed, arch) }
	if len(listed) == 0 || lists.All(built, isListed) {
		return nil
	}
	for _, p := range lists.Without(v.finalPasses(), func(p pass) bool { return p.arch == 0 || isListed(p.arch) }) {
		if test := v.untriedBranch(p, listed); test != "" {
			return &Problem{
				Step:   v.firstStepThatChanges(0, archWords),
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
	for _, f := range own {
		if line := comparesForEquality(f, p.arch, others); line > 0 {
			return fmt.Sprintf("%s:%d", f.path, line)
		}
		tried := lists.Map(others, func(u *unit) map[int]bool { return activeLines(u.byPath[f.path]) })
		if line := firstUntried(activeLines(f), tried); line > 0 {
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

// firstUntried returns the start of a conditional stretch in which the active lines are not those of
// any tried pass, or 0. The lines that all passes have part one stretch from the next.
func firstUntried(active map[int]bool, tried []map[int]bool) (start int) {
	all := maps.Clone(active)
	for _, lines := range tried {
		maps.Copy(all, lines)
	}
	alike := tried
	for _, line := range slices.Sorted(maps.Keys(all)) {
		if active[line] && lists.All(tried, func(lines map[int]bool) bool { return lines[line] }) {
			start, alike = 0, tried
			continue
		}
		if start == 0 {
			start = line
		}
		alike = lists.Filter(alike, func(lines map[int]bool) bool { return lines[line] == active[line] })
		if len(alike) == 0 {
			return start
		}
	}
	return 0
}

// lastArchTest returns the last line that names __CUDA_ARCH__, up to a line or else in the whole file. It is 0 if none does.
func lastArchTest(path string, upTo int) (found int) {
	text, _ := os.ReadFile(path)
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line, "__CUDA_ARCH") && (upTo < 0 || i < upTo) {
			found = i + 1
		}
	}
	return found
}
