package makefile

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Past these bounds, the rest goes unread. That can cost a repair and nothing else.
const (
	maxBytes    = 1 << 20
	maxIncludes = 64
)

// Invocation is where make runs, and the makefiles that it starts from.
type Invocation struct {
	Dir   string
	files []string
	args  []string
}

// Invoked reads make's arguments.
func Invoked(args []string) Invocation {
	call := Invocation{Dir: ".", args: args}
	for i := range args {
		if dir := optionValue(args[i:], "-C", "--directory"); dir != "" {
			call.Dir = objfile.RelativeTo(call.Dir, dir)
		} else if file := optionValue(args[i:], "-f", "--file", "--makefile"); file != "" {
			call.files = append(call.files, file)
		}
	}
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if call.files == nil && toolchain.Exists(objfile.RelativeTo(call.Dir, name)) {
			call.files = []string{name}
		}
	}
	return call
}

// optionValue returns the value of the first word, if that is one of these options.
func optionValue(words []string, short string, long ...string) string {
	name, value, _ := strings.Cut(words[0], "=")
	switch {
	case len(words) > 1 && (words[0] == short || slices.Contains(long, words[0])):
		return words[1]
	case slices.Contains(long, name):
		return value
	case strings.HasPrefix(words[0], short):
		return words[0][len(short):]
	}
	return ""
}

// lines returns the makefiles and those that they include, with lines joined and no comments.
func (call Invocation) lines() (lines []string) {
	names, room := slices.Clone(call.files), int64(maxBytes)
	for i := 0; i < min(len(names), maxIncludes) && room > 0; i++ {
		var text []byte
		_ = objfile.Location{Path: call.find(names[i])}.With(func(r *io.SectionReader) (err error) {
			text, err = io.ReadAll(io.LimitReader(r, room))
			return err
		})
		room -= int64(len(text))
		for line := range strings.Lines(strings.ReplaceAll(string(text), "\\\n", " ")) {
			line, _, _ = strings.Cut(line, "#")
			lines = append(lines, strings.TrimRight(line, " \t\r\n"))
			for _, name := range included(line) {
				if !slices.Contains(names, name) && len(names) < maxIncludes {
					names = append(names, name)
				}
			}
		}
	}
	return lines
}

// included returns the files of an include line, other than lists of headers.
func included(line string) []string {
	directive, rest, _ := strings.Cut(strings.TrimLeft(line, " "), " ")
	if directive != "include" && directive != "-include" && directive != "sinclude" {
		return nil
	}
	return slices.DeleteFunc(strings.Fields(rest), func(name string) bool {
		return strings.HasSuffix(name, ")") || slices.Contains([]string{".d", ".Po", ".Plo"}, filepath.Ext(name))
	})
}

// find guesses which file a name means. A variable at its start, as in $(TOP)/common.mk, is
// taken for this folder or one above it.
func (call Invocation) find(name string) string {
	end := strings.LastIndexAny(name, ")}")
	if end < 0 || !strings.Contains(name, "$") {
		return objfile.RelativeTo(call.Dir, name)
	}
	for dir := toolchain.Resolved(call.Dir); dir != "/"; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, name[end+1:]); toolchain.Exists(path) {
			return path
		}
	}
	return ""
}
