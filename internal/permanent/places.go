package permanent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/report"
)

// Place is a line of a build file that holds words which a repair has taken out.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Words is what has matched. The rest of the line may be anything, so it is not shown.
	Words []string `json:"words"`
}

// searches remembers the places of a pattern in a file, since a project's commands mostly have the same edit.
var searches = map[[2]string][]Place{}

// Places returns the lines to change in the build files, as those are now.
func Places(e *report.Event) (places []Place) {
	b := buildOf(e)
	pattern := strings.Join(b.patterns(), "|")
	if pattern == "" {
		return nil
	}
	for _, file := range b.files() {
		key := [2]string{file, pattern}
		if _, isKnown := searches[key]; !isKnown {
			searches[key] = search(file, pattern)
		}
		places = append(places, searches[key]...)
	}
	return places
}

func search(file, pattern string) (places []Place) {
	matcher, err := regexp.Compile(pattern)
	if err != nil { // a word that is not UTF-8
		return nil
	}
	for i, line := range load(file).lines {
		var words []string
		for _, groups := range matcher.FindAllStringSubmatch(line, -1) {
			words = append(words, strings.Join(groups[1:], ""))
		}
		if len(words) > 0 {
			places = append(places, Place{file, i + 1, lists.Distinct(words)})
		}
	}
	return places
}

// patterns match the removed words as a build file may write them. Each has one group, for the words.
func (b build) patterns() (patterns []string) {
	const before, after = `(?:^|[^\w./+-])`, `(?:$|[^\w./+-])`
	const archVariable = `(?i:(?:^|[^a-z])(?:cuda|gpu)?(?:arch|sms?[^a-z]|gencode|compute))`
	const standard = `(?:(?:CXX|CUDA)_STANDARD +|(?:cxx|cuda)_std_|std[= ](?:c|gnu)\+\+)`
	kept := gpu.ArchsIn(strings.Join(b.After, " "))
	for _, f := range b.Findings() {
		if len(f.Setup) > 0 { // it has only swapped files for copies
			continue
		}
		for _, words := range f.Removed {
			text := strings.Join(words, " ")
			archs := gpu.ArchsIn(text)
			for _, arch := range lists.Without(archs, func(a gpu.Arch) bool { return f.Fix == "" && slices.Contains(kept, a) }) {
				number := strings.Replace(arch.Capability(), ".", `\.?`, 1)
				patterns = append(patterns, `\b((?:sm|compute)_`+arch.String()+`)\b`, archVariable+`.*?[^\w.](`+number+`)(?:$|[^\w.])`)
			}
			if _, year, isStandard := strings.Cut(text, "++"); isStandard && strings.Contains(text, "-std") {
				patterns = append(patterns, "("+standard+regexp.QuoteMeta(year)+`)\b`)
			} else if len(archs) == 0 {
				patterns = append(patterns, before+"("+join(words, `[\s"',;=]+`, regexp.QuoteMeta)+")"+after)
			}
			if library, isLibrary := strings.CutPrefix(text, "-l"); isLibrary && b.system != buildsystem.Make {
				patterns = append(patterns, before+"("+regexp.QuoteMeta(library)+")"+after)
			}
		}
	}
	return lists.Distinct(patterns)
}
