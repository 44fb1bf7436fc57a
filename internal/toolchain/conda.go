package toolchain

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// CondaEnvironments returns the environments that conda and mamba have registered for this user.
func CondaEnvironments(getenv func(string) string) (roots []string) {
	for line := range strings.Lines(fspath.Text(filepath.Join(getenv("HOME"), ".conda", "environments.txt"))) {
		roots = append(roots, strings.TrimSpace(line))
	}
	return lists.Filter(roots, func(root string) bool {
		return filepath.IsAbs(root) && !fspath.OthersCanWrite(root+"/.", fspath.SelfAndRoot)
	})
}

// CondaPackageOf returns the package that has put a library into a conda environment, as NAME=VERSION, or "".
func CondaPackageOf(library string) string {
	records := filepath.Dir(library) + "/../conda-meta/"
	for _, name := range fspath.Names(records) {
		var record struct {
			Name, Version string
			Files         []string
		}
		text, _ := os.ReadFile(records + name)
		if json.Unmarshal(text, &record) == nil && slices.Contains(record.Files, "lib/"+filepath.Base(library)) {
			return record.Name + "=" + record.Version
		}
	}
	return ""
}
