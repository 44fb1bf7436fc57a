// Package probe recognises a build system's test of what works. Repairing one would give the build
// a wrong answer.
package probe

import (
	"strings"

	"github.com/linkshim/linkshim/command"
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

// KindOf classifies a command that this process runs in dir. Every command pays for this.
func KindOf(cmd *command.Command, dir string) Kind {
	switch {
	case isRequiredCompilerTest(cmd, dir):
		return CompilerTest
	case IsByName(cmd, dir), hasThrowawayInput(cmd, dir), isSilenced():
		return Question
	}
	return None
}

// TurnsOutQuestion looks at the evidence that costs more, for a command that a rule would act on.
// stdin is its standard input, if it reads that.
func TurnsOutQuestion(cmd *command.Command, stdin []byte) bool {
	from := findOrigin()
	if from == planning {
		return true
	}
	input, isSole := soleInput(cmd)
	// Projects compile an empty source to have their link done by nvcc.
	mayBeDummy := from == recipe && cmd.Step() == command.Compile
	return isSole && (writesToConfigureLog() || (!mayBeDummy && doesNothing(cmd, input, stdin)))
}

// ConfigureFolder returns the build folder that a test of CMake's or meson's belongs to, or "".
func ConfigureFolder(dir string) string {
	for _, mark := range []string{"/CMakeFiles/", "/meson-private/"} {
		if folder, _, found := strings.Cut(dir+"/", mark); found {
			return folder
		}
	}
	return ""
}
