// Package recipe runs a line of a make recipe as make would have, with a shim in front of nvcc.
package recipe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"mvdan.cc/sh/v3/syntax"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
)

// Commands returns ways to run a line, of which the first that can be started is the right one.
// argv is the shell, its flags, and the line.
func Commands(argv []string, shim string) [][]string {
	shell, line := argv[:len(argv)-1], withShim(argv[len(argv)-1], shim)
	inShell := append(slices.Clone(shell), line)
	if words, err := shellquote.Split(line); err == nil && skipsShell(shell, line, words) {
		return [][]string{words, inShell}
	}
	return [][]string{inShell}
}

// withShim puts the shim in front of each command that runs nvcc, and changes no other byte.
func withShim(line, shim string) string {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return line
	}
	var starts []uint
	for node := range syntax.Preorder(script) {
		switch node := node.(type) {
		case *syntax.FuncDecl: // a name may then mean something other than a program
			return line
		case *syntax.CallExpr:
			if word := startOfNvcc(node.Args); word != nil {
				starts = append(starts, word.Pos().Offset())
			}
		}
	}
	slices.Sort(starts)
	for _, at := range slices.Backward(starts) {
		line = line[:at] + shellquote.Join(shim) + " " + line[at:]
	}
	return line
}

// startOfNvcc returns the word that the shim belongs in front of, or nil.
func startOfNvcc(words []*syntax.Word) *syntax.Word {
	if len(words) > 0 && slices.Contains([]string{"env", "exec", "nice", "nohup", "time"}, programName(words[0].Parts)) {
		for words = words[1:]; len(words) > 0 && isSetting(words[0]); {
			words = words[1:]
		}
	}
	tool := words
	if len(words) > 0 && activate.IsLauncher(programName(words[0].Parts)) {
		tool = words[1:]
	}
	if len(tool) == 0 || command.GrammarOf(programName(tool[0].Parts)) != command.Nvcc {
		return nil
	}
	return words[0]
}

// isSetting reports whether a word is an option, a number or NAME=value.
func isSetting(word *syntax.Word) bool {
	start, isLiteral := word.Parts[0].(*syntax.Lit)
	return isLiteral && (strings.Contains(start.Value, "=") || strings.IndexAny(start.Value, "-0123456789") == 0)
}

// programName returns the file name that a word ends in, or "" if that depends on an expansion.
func programName(parts []syntax.WordPart) string {
	if len(parts) == 0 {
		return ""
	}
	var text string
	switch last := parts[len(parts)-1].(type) {
	case *syntax.Lit:
		text = last.Value
	case *syntax.SglQuoted:
		text = last.Value
	case *syntax.DblQuoted:
		return programName(slices.Concat(parts[:len(parts)-1], last.Parts))
	}
	if len(parts) > 1 && !strings.Contains(text, "/") {
		return ""
	}
	return filepath.Base(text)
}

// skipsShell reports whether make would start the line's program itself. That matters, since a
// shell has an echo of its own and drops some variables.
func skipsShell(shell []string, line string, words []string) bool {
	if len(shell) != 2 || shell[0] != "/bin/sh" || shell[1] != "-c" && shell[1] != "-ec" || len(words) == 0 {
		return false
	}
	quoted := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '\\':
			i++
		case strings.IndexByte("\n!\"#$&()*;<>?[]^`{|}~", c) >= 0:
			return false
		}
	}
	// Other built-in commands have no program of their name, or one that acts alike.
	return !strings.Contains(words[0], "=") && !slices.Contains([]string{"cd", "command", "login", "test", "type", "ulimit", "umask"}, words[0])
}

// Environment returns this process's, with the variables that the shell between make and this
// process has dropped for their names. bash exports functions in such variables.
func Environment() process.Environment {
	env := process.OwnEnvironment()
	parent, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", os.Getppid()))
	for entry := range strings.SplitSeq(string(parent), "\x00") {
		name, value, isVariable := strings.Cut(entry, "=")
		if _, kept := env.Lookup(name); isVariable && !kept && !syntax.ValidName(name) {
			env = env.With(name, value)
		}
	}
	return env
}
