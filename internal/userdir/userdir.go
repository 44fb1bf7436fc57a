// Package userdir finds the folders where linkshim keeps things, each private to the user.
package userdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/linkshim/linkshim/internal/toolchain"
)

// Kind is one of the XDG base folders.
type Kind struct{ variable, underHome string }

// The kinds.
var (
	Data  = Kind{"XDG_DATA_HOME", ".local/share"}  // what builds remember the paths of
	State = Kind{"XDG_STATE_HOME", ".local/state"} // the journal
	Cache = Kind{"XDG_CACHE_HOME", ".cache"}       // what may be deleted at any time
)

// candidates returns the usual folder, if there is a home for it, and the one to use without.
func (k Kind) candidates() (dirs []string) {
	if base := os.Getenv(k.variable); filepath.IsAbs(base) {
		dirs = append(dirs, filepath.Join(base, "linkshim"))
	} else if home := os.Getenv("HOME"); filepath.IsAbs(home) && toolchain.Exists(home) {
		dirs = append(dirs, filepath.Join(home, k.underHome, "linkshim"))
	}
	temp, _ := filepath.Abs(os.TempDir())
	return append(dirs, filepath.Join(temp, fmt.Sprintf("linkshim-%d-%s", os.Geteuid(), filepath.Base(k.underHome)), "linkshim"))
}

// Ensure returns the folder, and makes it if need be.
func (k Kind) Ensure() (string, error) {
	var problems []string
	for _, dir := range k.candidates() {
		err := os.MkdirAll(dir, 0o700)
		if err == nil {
			err = unix.Access(dir, unix.W_OK)
		}
		if err == nil && !IsPrivate(dir) {
			err = errors.New("another user can write there")
		}
		if err == nil {
			return dir, nil
		}
		problems = append(problems, fmt.Sprintf("%s: %v", dir, err))
	}
	return "", errors.New(strings.Join(problems, "; "))
}

// Find returns the folder that Ensure would use, without making it.
func (k Kind) Find() string {
	dirs := k.candidates()
	return dirs[max(0, slices.IndexFunc(dirs, IsPrivate))]
}

// IsPrivate is IsOwn for a folder, which those who can write the folders above could swap for theirs.
func IsPrivate(dir string) bool {
	var parent unix.Stat_t
	return IsOwn(dir) && unix.Stat(filepath.Dir(dir), &parent) == nil && (parent.Uid == 0 || int(parent.Uid) == os.Geteuid()) &&
		!toolchain.OthersCanWrite(dir+"/.", true)
}

// IsOwn reports whether the file is this user's, and no one else can write it.
func IsOwn(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && int(stat.Uid) == os.Geteuid() && stat.Mode&0o022 == 0
}

// Lock waits for the lock on an open file or folder. Closing it, or dying, lets go.
func Lock(file *os.File) error {
	for {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Prune removes the oldest entries of a folder, so that at most keep are left.
func Prune(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= keep {
		return
	}
	age := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			age[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return age[b.Name()].Compare(age[a.Name()]) })
	for _, entry := range entries[keep:] {
		_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
	}
}
