package report

import (
	"os"
	"syscall"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestFailuresAreReadBackFromAPrivateFolderOnly(t *testing.T) {
	folder := t.TempDir()
	harness.Check(t, os.Chmod(folder, 0o700))
	RecordFailure(folder, 1<<8)
	RecordFailure(folder, syscall.WaitStatus(syscall.SIGKILL))
	harness.Check(t, os.Chmod(folder, 0o777))
	RecordFailure(folder, 1<<8)
	if got := (&Run{Folder: folder}).Calls(); len(got) != 2 || !got[0].Failed || got[0].Killed || !got[1].Killed {
		t.Errorf("got %+v", got)
	}
}
