package makefile

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/process"
)

// maxWord bounds a substitution, which could otherwise double at each level.
const maxWord = 512

// variables holds every value that a variable is given anywhere.
type variables struct {
	env    process.Environment
	values map[string][]string
	fixed  map[string]bool // by make's arguments
	simple map[string]bool // expanded once and for all, where they are assigned
}

func newVariables(env process.Environment) variables {
	return variables{env, map[string][]string{}, map[string]bool{}, map[string]bool{}}
}

// assign takes in a line if it is an assignment, and then returns the variable's name.
func (v *variables) assign(line string) string {
	name, value, found := strings.Cut(line, "=")
	if !found {
		return ""
	}
	expands, appends := strings.HasSuffix(name, ":"), strings.HasSuffix(name, "+")
	name = strings.TrimSpace(strings.TrimRight(name, ":?+!"))
	for _, modifier := range []string{"override ", "export ", "private "} {
		name = strings.TrimSpace(strings.TrimPrefix(name, modifier))
	}
	if strings.ContainsAny(name, ": \t") {
		return ""
	}
	v.simple[name] = expands && !v.assigned(name) || (expands || appends) && v.simple[name]
	v.add(name, strings.TrimSpace(value))
	return name
}

func (v *variables) add(name, value string) {
	if !v.fixed[name] {
		v.values[name] = append(v.values[name], value)
	}
}

func (v *variables) assigned(name string) bool { return v.values[name] != nil }

func (v *variables) possible(name string) []string {
	if value, set := v.env.Lookup(name); set && !v.fixed[name] {
		return append([]string{value}, v.values[name]...)
	}
	if kind, language, _ := strings.Cut(name, "."); !v.assigned(name) && (kind == "LINK" || kind == "COMPILE") {
		return []string{builtIn(kind, language)}
	}
	return v.values[name]
}

// builtIn returns what matters here of make's own LINK.cc, COMPILE.c and their like.
func builtIn(kind, language string) string {
	value := "$(CC)"
	switch language {
	case "cc", "cpp", "C":
		value = "$(CXX)"
	case "f", "F":
		value = "$(FC)"
	}
	if kind == "COMPILE" {
		value += " -c"
	}
	return value
}

// reference splits text at its first $(NAME) or ${NAME}. With none, name is empty.
func reference(text string) (before, name, after string) {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], '$')
		if at += next; next < 0 || at+2 >= len(text) {
			return text, "", ""
		}
		if text[at+1] != '(' && text[at+1] != '{' {
			continue
		}
		rest := text[at+2:]
		if end := strings.IndexAny(rest, ")}$: ,"); end > 0 && (rest[end] == ')' || rest[end] == '}') {
			return text[:at], rest[:end], rest[end+1:]
		}
	}
}

// substitute returns a word with a likely value for each variable, or else with unknown.
func (v *variables) substitute(word, unknown string) string {
	for range maxWord / 16 {
		before, name, after := reference(word)
		if name == "" || len(word) > maxWord {
			break
		}
		values := v.possible(name)
		values = slices.DeleteFunc(slices.Clone(values[:min(len(values), 8)]), func(value string) bool { return strings.ContainsAny(value, " \t") })
		// Of several, one with a folder in it is what matters here.
		likely := max(0, slices.IndexFunc(values, func(value string) bool { return strings.Contains(value, "/") }))
		word = before + append(values, unknown)[likely] + after
	}
	return word
}
