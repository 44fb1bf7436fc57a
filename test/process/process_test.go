// Package process checks that a tool and its caller cannot tell that a shim stands between them.
//
// Most tests run twice, first with no shim, which shows that the expectation is the real tools' own.
package process

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) {
	// Under nohup or in a background job these are ignored, and every child would inherit that.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	harness.Main(m)
}

// plainAndActivated runs a test in both modes, each in a sandbox of its own.
func plainAndActivated(t *testing.T, test func(*testing.T, *harness.Sandbox, harness.Mode)) {
	t.Helper()
	for name, mode := range map[string]harness.Mode{"plain": harness.Plain, "shim": harness.Activated} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, harness.NewWithRuntimeUser(t), mode)
		})
	}
}

// eventually ends the test unless the condition comes true soon.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func waitForFile(t *testing.T, box *harness.Sandbox, name string) {
	t.Helper()
	eventually(t, name+" is written", func() bool {
		info, err := os.Stat(box.Path(name))
		return err == nil && info.Size() > 0
	})
}
