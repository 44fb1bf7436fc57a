package loadcheck

import (
	"cmp"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
	"github.com/linkshim/linkshim/internal/work"
)

// Outcome is how a command ended, and the loads that failed in it.
type Outcome struct {
	Status   int        `json:"status"`
	Verdicts []*Verdict `json:"files"`

	Ending syscall.WaitStatus `json:"-"`
}

// Command runs a command once, with its standard output sent to stdout, and explains the loads that
// failed from what the real loader had found.
func (c *Checker) Command(spec process.Spec, stdout uintptr) (*Outcome, error) {
	traces := c.shop.ScratchDir()
	if traces == "" {
		return nil, work.ErrNoScratch
	}
	spec.Env = activate.Deactivated(spec.Env).With("LINKSHIM_MODE", "off").With("LD_DEBUG", "files,libs").With("LD_DEBUG_OUTPUT", filepath.Join(traces, "loader"))
	ending, messages, err := process.AttendAndListen(spec, stdout)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Status: process.ShellStatus(ending), Ending: ending, Verdicts: []*Verdict{}}
	var failures []failedLoad
	paths, _ := filepath.Glob(filepath.Join(traces, "loader.*"))
	for _, path := range paths {
		if file, err := os.Open(path); err == nil {
			failures = append(failures, readTrace(file)...)
			_ = file.Close()
		}
	}
	for _, failure := range worthExplaining(failures, messages, outcome.Status != 0) {
		v := c.explain(failure)
		if v != nil {
			v.Unmentioned = !failure.isMentionedIn(messages)
		}
		if v != nil && !slices.ContainsFunc(outcome.Verdicts, func(earlier *Verdict) bool { return earlier.Path == v.Path }) {
			outcome.Verdicts = append(outcome.Verdicts, v)
		}
	}
	return outcome, nil
}

// worthExplaining leaves out the loads that programs try and can do without. It takes those that the
// command complained of; or else, if it failed, the last file that was found and did not load.
func worthExplaining(failures []failedLoad, messages string, hasFailed bool) []failedLoad {
	mentioned := lists.Filter(failures, func(f failedLoad) bool { return f.isMentionedIn(messages) })
	found := lists.Filter(failures, func(f failedLoad) bool { return f.file != "" })
	if len(mentioned) > 0 || !hasFailed {
		return mentioned
	}
	return found[max(0, len(found)-1):]
}

func (f failedLoad) isMentionedIn(messages string) bool {
	names := append([]string{f.symbol, f.file}, f.notFound...)
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && strings.Contains(messages, name) })
}

// explain returns nil if the files, as they are now, show no fault.
func (c *Checker) explain(failure failedLoad) *Verdict {
	read := func(paths []string) []*objfile.Object {
		return lists.Without(lists.Map(paths, c.machine.Files.Linked), func(o *objfile.Object) bool { return o == nil })
	}
	loader := c.machine.Loader()
	loader.Loaded, loader.Found, loader.NotFound = read(failure.before), read(failure.mapped), failure.notFound
	o := c.fileOf(failure)
	file := evidence.NewFile(c.machine, o, loader)
	// What the process held counts only where the real loader did not refuse the symbol.
	file.Refused = failure.symbol
	file.IsModule = file.IsModule || failure.by != ""
	v := c.judge(file)
	if v.Loads {
		return nil
	}
	v.Path = cmp.Or(failure.file, failure.name)
	return v
}

// fileOf returns the file that failed to load. If dlopen did not find it, or its path was from another
// working folder, a stand-in that lacks the same takes its place.
func (c *Checker) fileOf(failure failedLoad) *objfile.Object {
	path := failure.file
	if path != "" && !strings.Contains(path, "/") { // a program that was found on PATH
		path = fspath.FirstOnPath(path, os.Getenv("PATH"))
	}
	if o := c.machine.Files.Linked(path); o != nil {
		return o
	}
	header := objfile.Header{Kind: objfile.Shared, Machine: elf.Machine(toolchain.HostTarget())}
	standIn := &objfile.Object{Header: header, Name: cmp.Or(failure.file, "the program"), Needed: failure.notFound}
	if failure.symbol != "" {
		standIn.Undefined = []objfile.Symbol{{Name: failure.symbol}}
	}
	return standIn
}
