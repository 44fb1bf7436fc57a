package objfile

import (
	"io"
	"strings"
)

// maxScriptBytes is far above any script that stands in for a library.
const maxScriptBytes = 1 << 20

// ScriptInput is a file or a -l library that a linker script brings in.
type ScriptInput struct {
	Name     string
	AsNeeded bool
}

// Script is a linker script that is given as an input.
type Script struct {
	Inputs           []ScriptInput
	MayDefineSymbols bool // it does more than name inputs, and so may define symbols
}

func ReadScript(path string) (script Script, err error) {
	err = Location{Path: path}.Open(func(r *io.SectionReader) error {
		text, ok := readAt(r, 0, min(r.Size(), maxScriptBytes))
		script = parseScript(string(text))
		script.MayDefineSymbols = script.MayDefineSymbols || !ok || r.Size() > maxScriptBytes
		return nil
	})
	return script, err
}

func parseScript(text string) (script Script) {
	var open []string // the commands whose parentheses are open
	tokens := scriptTokens(text)
	for i, token := range tokens {
		opens := i+1 < len(tokens) && tokens[i+1] == "("
		switch {
		case opens:
			open = append(open, token)
			definesNothing := namesInputs(token) || token == "OUTPUT_FORMAT" || token == "OUTPUT_ARCH"
			script.MayDefineSymbols = script.MayDefineSymbols || !definesNothing
		case token == "(":
		case token == ")":
			open = open[:max(0, len(open)-1)]
		case len(open) > 0 && namesInputs(open[0]):
			script.Inputs = append(script.Inputs, ScriptInput{strings.Trim(token, `"`), open[len(open)-1] == "AS_NEEDED"})
		case len(open) == 0:
			script.MayDefineSymbols = true
		}
	}
	return script
}

func namesInputs(command string) bool {
	return command == "INPUT" || command == "GROUP" || command == "AS_NEEDED"
}

func scriptTokens(text string) (tokens []string) {
	const separators = " \t\r\n,;"
	for text = strings.TrimLeft(text, separators); text != ""; text = strings.TrimLeft(text, separators) {
		length := strings.IndexAny(text, separators+"()")
		switch {
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
			continue
		case text[0] == '"':
			length = strings.IndexByte(text[1:], '"') + 2
		case length < 0:
			length = len(text)
		case length == 0:
			length = 1
		}
		tokens, text = append(tokens, text[:length]), text[length:]
	}
	return tokens
}
