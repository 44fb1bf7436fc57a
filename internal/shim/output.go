package shim

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/linkshim/linkshim/internal/fspath"
)

// outputGuard keeps an earlier output safe while repaired runs write a new one. A signal can call
// restore at any time.
type outputGuard struct {
	mutex sync.Mutex
	path  string // what repaired runs write
	aside string // where the earlier file is, if there was one
}

// setAside renames the output. A hard link would not do: mold writes into the old file.
func (g *outputGuard) setAside(path string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.path != "" || path == "" {
		return
	}
	info, err := os.Lstat(path)
	if err != nil {
		g.path = path
		return
	}
	if !info.Mode().IsRegular() {
		return
	}
	aside := filepath.Join(filepath.Dir(path), fmt.Sprintf(".linkshim-%d-%08x", os.Getpid(), rand.Uint32()))
	if err := os.Rename(path, aside); err == nil {
		g.path, g.aside = path, aside
	}
}

// restore undoes whatever repaired runs did to the output.
func (g *outputGuard) restore() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.aside != "" {
		_ = os.Rename(g.aside, g.path)
	} else if g.path != "" {
		_ = os.Remove(g.path)
	}
	g.path, g.aside = "", ""
}

// keep makes the last run's output final.
func (g *outputGuard) keep() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.aside != "" && fspath.Exists(g.path) {
		_ = os.Remove(g.aside)
	} else if g.aside != "" { // the run wrote somewhere else after all
		_ = os.Rename(g.aside, g.path)
	}
	g.path, g.aside = "", ""
}

// forgetScratchFiles puts /dev/null in their place in a dependency file. A dependency on a file
// that is gone would make the build run the command every time.
func forgetScratchFiles(dependencyFile, scratch string) {
	parts := strings.Split(fspath.Text(dependencyFile), scratch)
	if len(parts) == 1 {
		return
	}
	for i := 1; i < len(parts); i++ {
		parts[i] = parts[i][strings.IndexAny(parts[i]+" ", " :\n"):]
	}
	_ = os.WriteFile(dependencyFile, []byte(strings.Join(parts, os.DevNull)), 0o666)
}
