package runs

import (
	"path/filepath"
	"testing"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/test/harness"
)

func TestOnlyTheNewestRunsAreKept(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var last *Run
	for range runsKept + 5 {
		last = harness.Must(Begin([]string{"make"}, true))(t)
	}
	if kept := fspath.Names(filepath.Dir(last.Folder)); len(kept) != runsKept || Last("/elsewhere").Folder != last.Folder {
		t.Errorf("%d runs are kept, and the last is %v", len(kept), Last("/elsewhere"))
	}
}

func TestEachProjectHasItsOwnLastRun(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	started := map[string]*Run{}
	for _, project := range []string{fspath.Resolved(t.TempDir()), fspath.Resolved(t.TempDir())} {
		t.Chdir(project)
		started[project] = harness.Must(Begin([]string{"make"}, true))(t)
	}
	for project, run := range started {
		if got := Last(project); got.Folder != run.Folder {
			t.Errorf("the last run of %s is %s", project, got.Folder)
		}
	}
}
