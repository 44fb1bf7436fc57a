package work

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"github.com/linkshim/linkshim/internal/userdir"
)

// AskAboutGPUs is Ask with the answer kept in the user's cache. nvidia-smi takes from 20 ms to
// seconds, and a build would ask at every link. The answer holds for one boot and one set of devices.
func (s *Shop) AskAboutGPUs(argv ...string) string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	driver, _ := os.ReadFile("/sys/module/nvidia/version")
	cgroup, _ := os.ReadFile("/proc/self/cgroup") // a batch system hides devices by it
	var tool syscall.Stat_t
	_ = syscall.Stat(argv[0], &tool)
	key := fmt.Sprintf("%016x\n", xxhash.Sum64String(fmt.Sprint(string(boot), devices, string(driver), string(cgroup), argv, tool.Ino, tool.Ctim)))

	root, err := userdir.Cache.Ensure()
	if err != nil {
		return s.Ask(argv...)
	}
	path := filepath.Join(root, "gpus")
	kept, _ := os.ReadFile(path)
	// The key comes last, so that a file that is half written does not count.
	if answer, isCurrent := strings.CutSuffix(string(kept), key); isCurrent {
		return answer
	}
	answer := s.Ask(argv...)
	_ = os.WriteFile(path, []byte(answer+key), 0o600)
	return answer
}
