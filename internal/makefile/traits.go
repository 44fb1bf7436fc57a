package makefile

import (
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
)

// traits is what a piece of a makefile may hold, once its variables are expanded.
type traits uint8

const (
	nvccByPath traits = 1 << iota
	compilerByPath
	ccacheByPath
	compileOnly
	configureStep
	sideEffect // of expanding it
)

func (t traits) has(all traits) bool { return t&all == all }

// judge finds traits. It visits each variable once, so its time grows with the text alone.
type judge struct {
	*variables
	known map[string]traits
}

func (j judge) ofVariable(name string) traits {
	found, visited := j.known[name]
	if !visited {
		j.known[name] = 0 // for a variable that refers to itself
		for _, value := range j.possible(name) {
			found |= j.ofText(value)
		}
		if j.simple[name] {
			found &^= sideEffect
		}
		j.known[name] = found
	}
	return found
}

func (j judge) ofText(text string) (found traits) {
	var previous string
	for word := range strings.FieldsSeq(text) {
		switch previous[strings.LastIndexAny(previous, "({")+1:] {
		case "call":
			name, _, _ := strings.Cut(strings.TrimRight(word, ")}"), ",")
			found |= j.ofVariable(name)
		case "shell", "error", "warning", "info", "eval", "file":
			found |= sideEffect
		}
		previous = word
		before, name, after := reference(word)
		if name != "" && before+after != "" {
			found |= j.ofWord(j.substitute(word, "0-0")) // that fits where a target's name goes
		}
		for ; name != ""; _, name, after = reference(after) {
			found |= j.ofVariable(name)
		}
		found |= j.ofWord(word)
	}
	return found
}

func (j judge) ofWord(word string) (found traits) {
	if strings.Contains(word, "/ccache") {
		found = ccacheByPath
	}
	word = strings.TrimLeft(strings.TrimRight(word, `"');`), `"'(@+`)
	// A makefile that sets PATH may put any tool ahead of its shim.
	passesShims := strings.Contains(word, "/") || j.assigned("PATH")
	switch grammar := command.GrammarOf(word); {
	case grammar == command.Nvcc && passesShims:
		return found | nvccByPath
	case grammar == command.GCC && passesShims:
		return found | compilerByPath
	}
	switch filepath.Base(word) {
	case "-c", "-S", "-E":
		return compileOnly
	case "configure", "autogen.sh", "cmake", "meson":
		return configureStep
	}
	return found
}
