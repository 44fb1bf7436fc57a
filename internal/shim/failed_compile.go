package shim

import (
	"os"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Host compiles in which no word says CUDA. The loader hook hands one over only after it has failed.

// lacksCUDAHeader asks only the preprocessor, so that any other failure costs little.
func (j *job) lacksCUDAHeader() bool {
	words, err := j.original.WithoutOutputs()
	if err != nil || j.isProbe() {
		return false
	}
	answer := j.runner.Ask(append(words, "-M", "-MF", os.DevNull)...)
	return toolchain.IsCUDAHeader((&evidence.Messages{Text: answer}).MissingHeader())
}

// cgoQuestion starts the name of a source that cgo compiles only to read the answer.
const cgoQuestion = "/cgo-gcc-input-"

// isForCgo knows the compiles of Go's cgo by their temporary files.
func isForCgo(cmd *command.Command) bool {
	return slices.ContainsFunc(cmd.Argv(), func(word string) bool { return lists.AnyIn(word, cgoQuestion, "/go-build") })
}

// answerCgo passes on the errors of a repaired run. cgo learns what each C name is from a compile that is meant to fail.
func (j *job) answerCgo(event *report.Event) {
	if event != nil && event.Remaining != "" && strings.Contains(strings.Join(j.args, " "), cgoQuestion) {
		say(event.Remaining)
		os.Exit(1)
	}
}
