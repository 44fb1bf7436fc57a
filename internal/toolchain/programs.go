package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// CondaEnvironments returns the environments that conda and mamba have registered for this user.
func CondaEnvironments(getenv func(string) string) (roots []string) {
	registry, _ := os.ReadFile(filepath.Join(getenv("HOME"), ".conda", "environments.txt"))
	for line := range strings.Lines(string(registry)) {
		roots = append(roots, strings.TrimSpace(line))
	}
	return lists.Filter(roots, func(root string) bool {
		return filepath.IsAbs(root) && !fspath.OthersCanWrite(root+"/.", fspath.SelfAndRoot)
	})
}
