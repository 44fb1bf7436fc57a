// Package work makes the private files that repairs need, and asks tools questions. Rules only
// describe such work; a Shop does it.
package work

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/compiles"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
)

// Item is something that must be made before a repaired command can run.
type Item interface {
	// product is the file that it makes.
	product() string
	// do makes the file, and returns a shell command that would do the same.
	do(*Shop) (step string, err error)
}

// ErrNoScratch reports that no private folder can be made.
var ErrNoScratch = errors.New("there is no temporary folder to work in")

// Shop does the work for one command, in a scratch folder that it makes on first use.
type Shop struct {
	env        process.Environment
	supervisor *process.Supervisor
	publicDir  string // stands for the scratch folder in what people read

	mutex   sync.Mutex // a signal can call Close at any time
	scratch string
}

// NewShop returns a shop for the command that writes output. Its tools run in env.
func NewShop(output string, env process.Environment, supervisor *process.Supervisor) *Shop {
	name := filepath.Base(output)
	if output == "" || quote.Words(name) != name || strings.ContainsAny(name, ",:@") || name[0] == '-' {
		name = "work"
	}
	if _, isSet := env.Lookup(activate.RunningVariable); !isSet {
		env = env.With(activate.RunningVariable, "") // keeps the loader hook away from our own tools
	}
	return &Shop{env: env, supervisor: supervisor, publicDir: name + ".linkshim"}
}

// Assistant returns a shop that can run a tool while this one runs another. Its tools end with this process.
func (s *Shop) Assistant() *Shop {
	return &Shop{env: s.env, supervisor: &process.Supervisor{LeaveSignals: true}, publicDir: s.publicDir, scratch: s.ScratchDir()}
}

// ScratchDir returns the private folder. It is empty if none can be made.
func (s *Shop) ScratchDir() string {
	s.supervisor.Watch() // from now on a signal must clean up
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.scratch == "" {
		if dir, err := os.MkdirTemp("", "linkshim-"); err == nil {
			s.scratch = fspath.Resolved(dir)
		}
	}
	return s.scratch
}

// UsedScratchDir is ScratchDir if that has been made, and otherwise empty.
func (s *Shop) UsedScratchDir() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.scratch
}

// Close removes all that the shop has made.
func (s *Shop) Close() {
	if dir := s.UsedScratchDir(); dir != "" {
		_ = os.RemoveAll(dir)
	}
}

// Public returns words for people to read or paste. The scratch folder is gone by then, so a
// folder that is named after the output takes its place.
func (s *Shop) Public(words []string) []string {
	scratch := s.UsedScratchDir()
	if scratch == "" {
		return words
	}
	public := make([]string, len(words))
	for i, word := range words {
		public[i] = strings.ReplaceAll(word, scratch, s.publicDir)
	}
	return public
}

func (s *Shop) shellCommand(words ...string) string { return quote.Words(s.Public(words)...) }

// Do makes an item. It returns shell commands that would do the same: one that makes the item's
// folder, and one for the item.
func (s *Shop) Do(item Item) (makeFolder, step string, err error) {
	if s.ScratchDir() == "" {
		return "", "", ErrNoScratch
	}
	dir := filepath.Dir(item.product())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", "", err
	}
	step, err = item.do(s)
	return s.shellCommand("mkdir", "-p", dir), step, err
}

// Ask runs a tool that only prints, and returns all that it printed.
func (s *Shop) Ask(argv ...string) string {
	result, err := s.run(argv, s.env.Without(command.NvccVariables()...), "")
	if err != nil {
		return ""
	}
	return result.Text()
}

// Record returns how an object was compiled, or nil.
func (s *Shop) Record(object objfile.Location) *compiles.Record { return compiles.Load(object) }

// run runs a tool, which may have a bare name, past any shim or compiler cache.
func (s *Shop) run(argv []string, env process.Environment, dir string) (*process.Result, error) {
	tool, err := activate.Locate(argv[0], activate.SearchPath(env), nil)
	if err != nil {
		return nil, err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = null.Close() }()
	spec := process.Spec{Path: tool.Compiler, Argv: append([]string{tool.Compiler}, argv[1:]...), Env: env, Dir: dir}
	return s.supervisor.Run(spec, null.Fd(), process.Private)
}

// mustRun is run, with a failure as an error that quotes the tool's most telling line.
func (s *Shop) mustRun(what string, argv []string, env process.Environment, dir string) error {
	result, err := s.run(argv, env, dir)
	if err != nil || result.OK() {
		return err
	}
	lines := strings.Split(strings.TrimSpace(result.Text()), "\n")
	isError := func(line string) bool { return strings.Contains(line, "error") || strings.Contains(line, "fatal") }
	return fmt.Errorf("%s failed: %s", what, s.Public(lines)[max(0, slices.IndexFunc(lines, isError))])
}
