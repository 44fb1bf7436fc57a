// Package probe recognises a build system's test of what works. Repairing one would give the build
// a wrong answer.
package probe

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/lists"
)

// Kind is what a command is to the build that runs it.
type Kind uint8

// The kinds.
const (
	None Kind = iota // a real step
	// CompilerTest tests a CUDA compiler that the project requires. Its only other answer ends the build.
	CompilerTest
	// Question lets the build choose between features, so it must keep its answer.
	Question
)

// Classify tells what a command that this process runs in dir is. stdin is its standard input, if it reads that.
func Classify(cmd *command.Command, dir string, stdin []byte) Kind {
	if isRequiredCompilerTest(cmd, dir) {
		return CompilerTest
	}
	if IsByName(cmd, dir) || hasThrowawayInput(cmd, dir) || isSilenced() {
		return Question
	}
	from := findOrigin()
	input, isSole := soleInput(cmd)
	code, isShort := shortSource(cmd, input, stdin)
	switch {
	case from == planning, isSole && writesToConfigureLog():
		return Question
	case !isSole, from == recipe && cmd.Step() == command.Compile: // projects compile an empty source to have nvcc link
		return None
	case isShort && doesNothing(code):
		return Question
	case from != recipe && (onlyNamesCUDA(cmd, input) || (isShort && isOfNoUse(code) && isRedirected())):
		return Question
	}
	return None
}

// AsksOnlyAboutFlags reports whether a probe has nothing to compile, and no options but those given and
// the architectures. It then asks about those flags, or whether there is a working nvcc at all.
func AsksOnlyAboutFlags(cmd *command.Command, stdin []byte, flags []string) bool {
	input, isSole := soleInput(cmd)
	code, isShort := shortSource(cmd, input, stdin)
	if head, body, _ := strings.Cut(code, "{"); strings.HasPrefix(head, "__global__") && strings.HasPrefix(body, "}") {
		code = body[1:] // an empty kernel is nothing either
	}
	usual := []string{"-D", "-gencode", "-arch", "-code", "-ccbin", "-forward-unknown-to-host-compiler"}
	options := cmd.With(command.Other, command.Unknown)
	if !IsTryCompile(cmd) { // CMake adds libraries of its own
		options = append(options, cmd.With(command.Library)...)
	}
	return isSole && isShort && doesNothing(code) && lists.All(options, func(a *command.Arg) bool {
		return slices.Contains(usual, a.Name()) || slices.Contains(flags, a.Text()) || slices.Contains(flags, a.Value())
	})
}
