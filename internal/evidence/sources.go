package evidence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
)

// maxOwnFiles bounds the search through a project's headers.
const maxOwnFiles = 300

// OwnFile is a source, or one of the project's own headers.
type OwnFile struct{ Path, Text string }

// OwnFiles returns the command's sources, and the headers that they include, other than those of
// the system, a toolkit, an installed package, or a library with one of the given headers. It follows
// every #include, whatever condition it stands under.
func (e *Command) OwnFiles(foreignHeaders ...string) (files []OwnFile) {
	ownDirs := lists.Without(e.Line.IncludeDirs(), func(dir string) bool {
		path := fspath.Absolute(dir)
		isInstalled := fspath.IsWithin(path, "/usr") || strings.Contains(path, "-packages/") || fspath.NearestWith(path, "conda-meta") != ""
		holdsForeign := slices.ContainsFunc(foreignHeaders, func(header string) bool { return fspath.IsWithin(fspath.Absolute(header), path) })
		isProjectsRoot := slices.ContainsFunc(e.Line.Sources(), func(a *command.Arg) bool { return fspath.IsWithin(fspath.Absolute(a.Value()), path) })
		return !isProjectsRoot && (isInstalled || holdsForeign || e.HeaderVersion(dir).IsKnown())
	})
	seen := map[string]bool{}
	for queue := lists.Map(e.Line.Sources(), (*command.Arg).Value); len(queue) > 0 && len(files) < maxOwnFiles; queue = queue[1:] {
		path := filepath.Clean(queue[0])
		if seen[path] || objfile.Identify(path).Kind != objfile.Text {
			continue
		}
		text, _ := os.ReadFile(path)
		seen[path], files = true, append(files, OwnFile{path, string(text)})
		for line := range strings.Lines(string(text)) {
			if header := includedBy(line); header != "" {
				for _, dir := range append([]string{filepath.Dir(path)}, ownDirs...) {
					queue = append(queue, filepath.Join(dir, header))
				}
			}
		}
	}
	return files
}

// includedBy returns the header that a line of source includes, or "".
func includedBy(line string) string {
	operand, isInclude := Directive(line, "include")
	names := strings.FieldsFunc(operand, func(r rune) bool { return strings.ContainsRune(`<>"`, r) })
	if !isInclude || len(names) == 0 {
		return ""
	}
	return names[0]
}

// Directive returns the rest of the first preprocessor directive in a text, if that is the named one.
func Directive(text, name string) (rest string, found bool) {
	_, rest, _ = strings.Cut(text, "#")
	rest, _, _ = strings.Cut(rest, "\n")
	rest, found = strings.CutPrefix(strings.TrimSpace(rest), name)
	return strings.TrimSpace(rest), found
}
