package work

import (
	"os"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/test/harness"
)

func TestShellCommandsMakeWhatTheRunnerMakes(t *testing.T) {
	box := harness.New(t)
	box.MustRun(t, harness.Plain, `. "$CASES/standins.sh"; object a.o f; object b.o g; ar rcsT 'it is thin.a' a.o b.o`)
	t.Chdir(box.Dir)
	runner := NewRunner("out/app", os.Environ(), &process.Supervisor{LeaveSignals: true})
	scratch := runner.ScratchDir()
	for _, item := range []Task{
		WriteFile{scratch + "/1/text", "a $b\n"},
		Symlink{scratch + "/2/link.o", box.Path("a.o")},
		Repack{Archive: "it is thin.a", Output: scratch + "/3/full.a"},
	} {
		makeFolder, shell, err := runner.Do(item)
		harness.Check(t, err)
		byHand := strings.Replace(item.output(), scratch, "app.linkshim", 1)
		box.MustRun(t, harness.Plain, makeFolder+"; "+shell+`; cmp "$1" "$2"`, item.output(), byHand)
	}
	if kind := objfile.Identify(scratch + "/3/full.a").Kind; kind != objfile.Archive {
		t.Errorf("the copy is of kind %d", kind)
	}
	runner.Close()
	if fspath.Exists(scratch) {
		t.Error("the scratch folder is left")
	}
}
