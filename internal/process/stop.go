package process

import (
	"strings"
	"syscall"

	"github.com/linkshim/linkshim/internal/procfs"
)

// stopIfFailing asks once about a run that goes on after an #error. That is among its first messages.
func (r *Result) stopIfFailing(driver int) {
	const searched = 256 << 10
	text := r.channels[len(r.channels)-1].text
	messages := string(text[:min(len(text), searched)])
	if !strings.Contains(messages, "#error") {
		return
	}
	r.StoppedEarly, r.shouldStop = r.shouldStop(messages), nil
	if !r.StoppedEarly {
		return
	}
	// A driver whose compiler is killed removes its temporary files. clang does the work itself.
	workers := procfs.ID(driver).LeafDescendants()
	for _, worker := range workers {
		_ = syscall.Kill(int(worker), syscall.SIGKILL)
	}
	if len(workers) == 0 {
		_ = syscall.Kill(driver, syscall.SIGTERM)
	}
}
