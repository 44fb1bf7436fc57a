// Package runs keeps what happened in each linkshim run. A run is a folder that the shims add to,
// so its findings are known wherever its commands ran, and whoever swallowed their output.
package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/userdir"
)

// Header describes a run.
type Header struct {
	Time    time.Time `json:"time"`
	Dir     string    `json:"dir"`
	Command []string  `json:"command"`
	Process proc.ID   `json:"process"`
}

// Run is the folder of one run.
type Run struct{ Folder string }

const (
	headerFile = "run.json"
	eventsFile = "events.jsonl"
	probesFile = "probes.jsonl"
	runsKept   = 100
)

// Begin makes the folder of a new run. One that is not to be kept goes among the temporary files.
func Begin(command []string, isKept bool) (*Run, error) {
	parent := os.TempDir()
	if isKept {
		state, err := userdir.State.Ensure()
		if err != nil {
			return nil, err
		}
		parent = filepath.Join(state, "runs")
		prune(parent)
	}
	dir, _ := syscall.Getwd()
	header := Header{time.Now(), dir, command, proc.Self()}
	// The names sort by time.
	r := &Run{fspath.Absolute(filepath.Join(parent, fmt.Sprintf("linkshim-%019d-%d", header.Time.UnixNano(), header.Process)))}
	text, _ := json.Marshal(header)
	_ = os.MkdirAll(parent, 0o700)
	if err := os.Mkdir(r.Folder, 0o700); err != nil {
		return nil, err
	}
	return r, os.WriteFile(r.path(headerFile), text, 0o600)
}

func (r *Run) path(name string) string { return filepath.Join(r.Folder, name) }

func all(parent string) []*Run {
	return lists.Map(fspath.SortedNames(parent), func(name string) *Run { return &Run{filepath.Join(parent, name)} })
}

func prune(parent string) {
	runs := all(parent)
	for _, r := range runs[:max(0, len(runs)-runsKept+1)] {
		if !r.isGoingOn() {
			r.Remove()
		}
	}
}

func (r *Run) isGoingOn() bool {
	header, isKnown := r.Header()
	return isKnown && slices.Contains(header.Process.Words(), "run") && header.Process != proc.Self()
}

// Remove deletes the run's folder.
func (r *Run) Remove() { _ = os.RemoveAll(r.Folder) }

// Joined returns the run that a shim is part of, or nil. After a change of user there is none.
func Joined(folder string) *Run {
	if folder == "" || !userdir.IsOwn(filepath.Join(folder, headerFile)) {
		return nil
	}
	return &Run{folder}
}

// Header reads what the run is.
func (r *Run) Header() (header Header, isKnown bool) {
	text, _ := os.ReadFile(r.path(headerFile))
	err := json.Unmarshal(text, &header)
	return header, err == nil
}

// Last returns the newest run that was started in the project, or that had findings there. If there is
// none, it returns the newest of all, or nil.
func Last(project string) *Run {
	runs := all(filepath.Join(userdir.State.Find(), "runs"))
	slices.Reverse(runs)
	for _, r := range runs {
		header, _ := r.Header()
		if fspath.IsWithin(header.Dir, project) || slices.ContainsFunc(r.Events(), func(e *report.Event) bool { return e.IsIn(project) }) {
			return r
		}
	}
	if len(runs) == 0 {
		return nil
	}
	return runs[0]
}

// Add records an event, and completes it with what the run knows.
func (r *Run) Add(e *report.Event) {
	header, _ := r.Header()
	e.RunDir = header.Dir
	name := eventsFile
	if e.Probe && e.Outcome != report.Repaired {
		name = probesFile
	}
	seen := *e
	seen.WasSeen = !e.Probe && reaches(header.Process)
	_ = report.AppendUnbounded(r.path(name), &seen)
}

// reaches reports whether this process's messages get to where the run's go. Of the build tools
// that catch a command's output, only ninja passes it on when the command succeeds.
func reaches(run proc.ID) bool {
	isRuns := func(path string) bool {
		return fspath.SameFile(path, run.Descriptor(2)) || fspath.SameFile(path, run.Descriptor(1))
	}
	output := proc.Self().Descriptor(2)
	for p := proc.Self().Parent(); !isRuns(output); p = p.Parent() {
		switch {
		case p == run || p <= 1:
			return false
		case p.Name() == "ninja":
			output = p.Descriptor(1)
		case !fspath.SameFile(output, p.Descriptor(2)) && !fspath.SameFile(output, p.Descriptor(1)):
			return false
		}
	}
	return true
}

// IsFirstWith reports whether no earlier command of the run has had the same repairs.
func (r *Run) IsFirstWith(e *report.Event) bool {
	mark, err := os.OpenFile(r.path(fmt.Sprintf("shown-%016x", xxhash.Sum64String(e.Signature()))), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = mark.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// ForgetProbes is for a real step of the build, which shows that configuring got through.
func ForgetProbes(folder string) {
	if folder != "" {
		_ = syscall.Unlink(filepath.Join(folder, probesFile))
	}
}

// Events returns the run's commands with findings, oldest first.
func (r *Run) Events() []*report.Event { return r.read(eventsFile) }

// FailedProbes returns the configure tests with findings, unless configuring got through after them.
func (r *Run) FailedProbes() []*report.Event {
	return lists.Without(r.read(probesFile), func(e *report.Event) bool {
		// CMake seldom runs the programs that it tries to link.
		isHarmless := e.Status == 0 && strings.Contains(e.Dir, "/CMakeFiles/")
		return isHarmless || hasConfiguredSince(e)
	})
}

func hasConfiguredSince(probe *report.Event) bool {
	for _, dir := range fspath.Upwards(probe.Dir) {
		for _, result := range []string{"cmake_install.cmake", "build.ninja", "config.status"} {
			// A probe's own project is gone by now, or lies in CMakeFiles.
			info, err := os.Stat(filepath.Join(dir, result))
			if err == nil && !strings.Contains(dir, "/CMakeFiles/") && !info.ModTime().Before(probe.Time) {
				return true
			}
		}
	}
	return false
}

func (r *Run) read(name string) (events []*report.Event) {
	_, _ = report.Read(r.path(name), func(e *report.Event) { events = append(events, e) })
	return events
}
