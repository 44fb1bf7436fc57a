package shim

import (
	"os"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Host compiles in which no word says CUDA. The loader hook hands one over only after it has failed.

// lacksCUDAHeader asks only the preprocessor, so that any other failure costs little.
func (j *job) lacksCUDAHeader() bool {
	words, err := j.original.WithoutOutputs()
	if err != nil {
		return false
	}
	answer := j.runner.Ask(append(words, "-M", "-MF", os.DevNull)...)
	return toolchain.IsCUDAHeader((&evidence.Messages{Text: answer}).MissingHeader())
}

// cgoQuestion starts the name of a source that cgo compiles only to read the answer.
const cgoQuestion = "/cgo-gcc-input-"

// isForCgo knows the compiles of Go's cgo by their temporary files.
func isForCgo(cmd *command.Command) bool {
	return slices.ContainsFunc(cmd.Argv(), func(word string) bool { return lists.ContainsAny(word, cgoQuestion, "/go-build") })
}

// isCgoQuestion knows the compile that is meant to fail, from whose errors cgo learns what each C name is.
func isCgoQuestion(cmd *command.Command) bool {
	return strings.Contains(strings.Join(cmd.Argv(), " "), cgoQuestion)
}
