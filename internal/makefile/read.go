package makefile

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Past these bounds, the rest goes unread.
const (
	maxBytes = 1 << 20
	maxFiles = 64
)

type rule struct {
	targets string
	recipe  []string
	// inTemplate is set inside define, where the targets depend on a call.
	inTemplate bool
}

// contents is the makefiles as written, with every branch of every conditional.
type contents struct {
	Invocation
	variables
	rules []*rule
	texts []string
	paths []string // of the files that have been tried
	room  int64
}

func (call Invocation) read(env process.Environment) *contents {
	c := &contents{Invocation: call, variables: newVariables(env), texts: slices.Clone(call.assignments), room: maxBytes}
	for _, word := range call.assignments {
		c.fixed[c.assign(word)] = true
	}
	for _, name := range call.files {
		c.readFile(objfile.RelativeTo(call.Dir, name))
	}
	return c
}

func (c *contents) mentions(parts ...string) bool {
	return slices.ContainsFunc(c.texts, func(text string) bool { return containsAny(text, parts...) })
}

func (c *contents) readFile(path string) {
	if len(c.paths) == maxFiles || slices.Contains(c.paths, path) {
		return
	}
	c.paths = append(c.paths, path)
	_ = objfile.Location{Path: path}.With(func(r *io.SectionReader) error {
		text := make([]byte, min(r.Size(), c.room))
		c.room -= int64(len(text))
		_, err := io.ReadFull(r, text)
		c.parse(strings.ReplaceAll(string(text), "\\\n", " "))
		return err
	})
}

func (c *contents) parse(text string) {
	c.texts = append(c.texts, text)
	var current *rule
	var defining string
	for line := range strings.Lines(text) {
		inRecipe := line[0] == '\t' && current != nil
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if defining != "" {
			c.add(defining, line)
		}
		switch first, rest, _ := strings.Cut(line, " "); {
		case inRecipe:
			current.recipe = append(current.recipe, line)
		case first == "define":
			current, defining = nil, strings.Trim(rest, " :=")
		case first == "endef":
			current, defining = nil, ""
		case first == "include" || first == "-include" || first == "sinclude":
			current = nil
			for name := range strings.FieldsSeq(rest) {
				c.include(name)
			}
		case c.assign(line) != "":
			current = nil
		default:
			if targets, rest, isRule := cutAtColon(line); isRule {
				current = c.addRule(targets, rest, defining != "")
			}
		}
	}
}

// addRule takes in a line that has a colon. It returns nil if that only gives its targets a variable.
func (c *contents) addRule(targets, rest string, inTemplate bool) *rule {
	r := &rule{targets: targets, inTemplate: inTemplate}
	if _, recipe, found := strings.Cut(rest, ";"); found {
		r.recipe = []string{recipe}
	} else if c.assign(rest) != "" {
		return nil
	}
	// In $(OBJECTS): %.o: %.c, the pattern says enough.
	pattern, _, isStatic := cutAtColon(rest)
	if pattern = strings.TrimSpace(pattern); isStatic && isObject(pattern) && !strings.Contains(pattern, " ") {
		r.targets = pattern
	}
	c.rules = append(c.rules, r)
	return r
}

// cutAtColon is strings.Cut that passes over $(OBJECTS:.o=.d) and the like.
func cutAtColon(text string) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case c == ':' && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// include reads the files that a name may mean, other than lists of headers.
func (c *contents) include(name string) {
	name = c.substitute(name, "*")
	if slices.Contains([]string{".d", ".Po", ".Plo"}, filepath.Ext(name)) || strings.Trim(filepath.Base(name), "*") == "" || strings.ContainsAny(name, "()") {
		return
	}
	dirs := append([]string{"."}, c.includeDirs...)
	// An unknown start, as in $(TOP)/common.mk, is taken for this folder or one above it.
	if tail, unknown := strings.CutPrefix(name, "*"); unknown && !strings.HasPrefix(tail, ".") {
		name, dirs = strings.TrimPrefix(tail, "/"), toolchain.Upwards(toolchain.Resolved(c.Dir))
	}
	if strings.Contains(filepath.Dir(name), "*") && (len(dirs) > 1 || strings.Count(name, "*") > 1) {
		return // that would search whole trees
	}
	for _, dir := range dirs {
		if paths, _ := filepath.Glob(objfile.RelativeTo(c.Dir, objfile.RelativeTo(dir, name))); len(paths) > 0 {
			for _, path := range paths {
				c.readFile(path)
			}
			return
		}
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
