package shim

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
)

// temporary is the files that must not outlive the shim. A signal can ask for their removal at any time.
type temporary struct {
	mutex   sync.Mutex
	scratch string
	output  string // the path that repaired runs write
	aside   string // what was there before, if anything
}

var errNoScratch = errors.New("there is no temporary folder to work in")

// ScratchDir implements rewrite.Host. It is empty if no folder can be made.
func (j *job) ScratchDir() string {
	j.supervisor.Watch()
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.scratch == "" {
		if dir, err := os.MkdirTemp("", "linkshim-"); err == nil {
			j.scratch = fspath.Resolved(dir)
		}
	}
	return j.scratch
}

// setOutputAside renames the output. A hard link would not do: mold writes into the old file.
func (t *temporary) setOutputAside(path string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	info, err := os.Lstat(path)
	if t.output != "" || path == "" || err == nil && !info.Mode().IsRegular() {
		return
	}
	aside := filepath.Join(filepath.Dir(path), fmt.Sprintf(".linkshim-%d-%08x", os.Getpid(), rand.Uint32()))
	if err != nil {
		t.output = path
	} else if os.Rename(path, aside) == nil {
		t.output, t.aside = path, aside
	}
}

// restoreOutput undoes whatever repaired runs did to the output.
func (t *temporary) restoreOutput() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.aside != "" {
		_ = os.Rename(t.aside, t.output)
	} else if t.output != "" {
		_ = os.Remove(t.output)
	}
	t.output, t.aside = "", ""
}

// keepOutput makes the last run's output final.
func (t *temporary) keepOutput(cmd *command.Command) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.aside != "" && fspath.Exists(t.output) {
		_ = os.Remove(t.aside)
	} else if t.aside != "" { // the run wrote somewhere else after all
		_ = os.Rename(t.aside, t.output)
	}
	t.output, t.aside = "", ""
	if t.scratch == "" {
		return
	}
	// A dependency on a scratch file, which is about to go, would make the build link every time.
	path := cmd.Value(command.LD, "-dependency-file")
	text, _ := os.ReadFile(path)
	if parts := strings.Split(string(text), t.scratch); len(parts) > 1 {
		for i := 1; i < len(parts); i++ {
			parts[i] = parts[i][strings.IndexAny(parts[i]+" ", " :\n"):]
		}
		_ = os.WriteFile(path, []byte(strings.Join(parts, os.DevNull)), 0o666)
	}
}

func (t *temporary) cleanUp() {
	t.restoreOutput()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.scratch != "" {
		_ = os.RemoveAll(t.scratch)
	}
}
