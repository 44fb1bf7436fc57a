package activate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/google/renameio/v2"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/userdir"
)

// Keeping lasting copies of the installed files up to date, while builds use them.

func installedShim() (string, error) {
	self, err := os.Executable()
	shim := filepath.Join(filepath.Dir(self), NvccShim)
	if err == nil && !fspath.Exists(shim) {
		err = fmt.Errorf("%s is missing; install linkshim again", shim)
	}
	return shim, err
}

func checkRunnable(program string) error {
	if !fspath.IsExecutable(program) {
		return fmt.Errorf("%s cannot be run; set XDG_DATA_HOME to a folder that allows programs", program)
	}
	return nil
}

// fileVersion changes when a file is replaced. It is empty for a file that does not exist.
func fileVersion(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), "-", info.ModTime().UnixNano())
}

func digest(tables ...map[string]string) string {
	sum := xxhash.New()
	for _, table := range tables {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			_, _ = sum.WriteString(name + "\x00" + table[name] + "\x00")
		}
	}
	return fmt.Sprintf("%0*x", keyLength, sum.Sum64())
}

// refresh calls fill unless dir already has the stamp and the files. fill replaces each file in one
// step, so builds can go on meanwhile. The stamp is written last, so work that was cut short is done again.
func refresh(lockDir, dir, stamp string, files []string, fill func() error) error {
	stampPath := filepath.Join(dir, stampName)
	isCurrent := func() bool { return fspath.LinkTarget(stampPath) == stamp && lists.All(files, fspath.Exists) }
	if isCurrent() {
		return nil
	}
	lock, err := os.Open(lockDir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	_ = userdir.Lock(lock) // without locks, two processes merely do the same work
	if isCurrent() {
		return nil
	}
	if err := fill(); err != nil {
		return err
	}
	return renameio.Symlink(stamp, stampPath)
}

func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return renameio.WriteFile(to, program, 0o755, renameio.WithStaticPermissions(0o755), renameio.WithTempDir(filepath.Dir(to)))
}
