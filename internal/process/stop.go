package process

import (
	"syscall"

	"github.com/linkshim/linkshim/internal/proc"
)

// stopWork ends what a compiler's driver is waiting for. The driver then fails in its usual way,
// and removes its temporary files. One that does the work itself, as clang does, is asked to end.
func stopWork(driver int) {
	workers := proc.ID(driver).Workers()
	for _, worker := range workers {
		_ = syscall.Kill(int(worker), syscall.SIGKILL)
	}
	if len(workers) == 0 {
		_ = syscall.Kill(driver, syscall.SIGTERM)
	}
}
