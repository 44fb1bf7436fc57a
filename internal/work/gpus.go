package work

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/userdir"
)

// AskAboutGPUs is Ask with the answer kept in the user's cache. nvidia-smi takes from 20 ms to
// seconds, and a build would ask at every link. The answer holds for one boot and one set of devices.
func (r *Runner) AskAboutGPUs(argv ...string) string {
	boot, driver := fspath.Text("/proc/sys/kernel/random/boot_id"), fspath.Text("/sys/module/nvidia/version")
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	cgroup := fspath.Text("/proc/self/cgroup") // a batch system hides devices by it
	var tool syscall.Stat_t
	_ = syscall.Stat(argv[0], &tool)
	key := fmt.Sprintf("%q %q %q %q %q %d %v\n", boot, driver, cgroup, devices, argv, tool.Ino, tool.Ctim)

	root, noCache := userdir.Cache.Ensure()
	path := filepath.Join(root, "gpus")
	// The key comes last, so that a file that is half written does not count.
	if answer, isCurrent := strings.CutSuffix(fspath.Text(path), key); isCurrent && noCache == nil {
		return answer
	}
	result, err := r.run(argv, r.env, "")
	if err != nil || !result.OK() { // the driver may be there the next time
		return ""
	}
	if noCache == nil {
		_ = os.WriteFile(path, []byte(result.Text()+key), 0o600)
	}
	return result.Text()
}
