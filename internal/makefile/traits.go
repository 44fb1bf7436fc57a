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
	computedCall // of a function whose name is not written out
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
		j.known[name] = found
	}
	return found
}

func (j judge) ofText(text string) (found traits) {
	var function string // whose first argument comes next
	var depthInShell int
	for word := range strings.FieldsSeq(text) {
		t := j.ofWord(word)
		switch name, _, _ := strings.Cut(strings.TrimRight(word, ")}"), ","); {
		case function == "call" && strings.Contains(name, "$"):
			t |= computedCall
		case function == "call":
			t |= j.ofVariable(name)
		case function == "dir", function == "notdir":
			t = 0
		}
		function = word[strings.LastIndexAny(word, "({")+1:]
		// A command in $(shell) may print a tool's path, but its options are not the recipe's.
		if depthInShell > 0 {
			t &^= compileOnly | configureStep
			depthInShell += strings.Count(word, "(") - strings.Count(word, ")")
		} else if strings.HasSuffix(word, "$(shell") {
			depthInShell = 1
		}
		found |= t
	}
	return found
}

func (j judge) ofWord(word string) traits {
	found := j.ofLiteral(word)
	before, name, after := reference(word)
	if name != "" && before+after != "" {
		found |= j.ofLiteral(j.substitute(word, "0-0")) // that fits where a target's name goes
	}
	for ; name != ""; _, name, after = reference(after) {
		found |= j.ofVariable(name)
	}
	// CC=/usr/bin/gcc hands a tool to some other program, for uses that cannot be known.
	if strings.Contains(before, "=") {
		found &^= nvccByPath | compilerByPath
	}
	return found
}

func (j judge) ofLiteral(word string) (found traits) {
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
	case "-c", "-S", "-E", "-M", "-MM":
		return compileOnly
	case "configure", "autogen.sh", "cmake", "meson":
		return configureStep
	}
	return found
}
