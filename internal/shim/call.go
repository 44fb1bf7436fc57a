package shim

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// runningVariable lists the tools that shims have started on the way here. A shim below another
// only passes the call on, and never to one of these.
const runningVariable = "LINKSHIM_RUNNING"

// call is a command line with the shims taken out of it.
type call struct {
	program activate.Real // what runs: a launcher such as ccache, or the tool
	between []string      // a launcher's words, up to and with the tool
	tool    command.Tool  // zero if there is none that we know
	args    []string
	env     process.Environment
	nested  bool
}

// identify works out what a shim was asked to run. words starts with the shim's own argv[0].
func identify(words []string, defaultTool string, env process.Environment) (*call, error) {
	c := &call{env: activate.ForTool(env)}
	running := filepath.SplitList(env.Get(runningVariable))
	searchPath := activate.SearchPath(c.env)
	calledAs, linked := words[0], activate.LinkedShim(words[0])
	words = c.programFirst(cmp.Or(linked, calledAs), words[1:], defaultTool)
	var err error
	if c.program, err = activate.Locate(words[0], searchPath, running); err != nil {
		return nil, err
	}
	c.tool, c.args = command.Tool{Path: c.program.Compiler, Grammar: command.GrammarOf(activate.ToolName(words[0]))}, words[1:]
	if linked != "" { // clang, lld and ccache go by the name that they are called by
		c.program.Name = filepath.Join(filepath.Dir(c.program.Path), filepath.Base(calledAs))
		if c.tool.Grammar == 0 { // ccache would take that path, a real compiler's, for its own
			c.program.Name = calledAs
		}
	}
	if c.tool.Grammar == 0 && linked == "" {
		c.findToolAfterLauncher(searchPath)
	}
	switch {
	case c.tool.Grammar != 0 || activate.IsLauncher(filepath.Base(c.program.Path)):
		c.nested = len(running) > 0
		c.env = c.env.With(runningVariable, strings.Join(append(running, c.program.Path), ":"))
	default: // ar, cmake and the like: what they run should still meet the shims
		// By its bare name, a program that looks for its own folder would find ours. make shows the name in $(MAKE).
		if c.env = env; !activate.IsMake(c.program.Name) {
			c.program.Name = c.program.Path
		}
	}
	return c, nil
}

// programFirst returns the command that a shim stands for.
func (c *call) programFirst(shim string, args []string, defaultTool string) []string {
	switch name := activate.ToolName(shim); {
	case activate.InLinkersFolder(shim):
		return append([]string{callersOwnLinker(name, c.env)}, args...)
	case activate.IsShimmed(name) || command.GrammarOf(name) != 0:
		return append([]string{shim}, args...)
	}
	for len(args) > 0 && activate.IsShim(filepath.Base(args[0])) {
		args = args[1:]
	}
	if len(args) > 0 && namesProgram(args[0], activate.SearchPath(c.env)) {
		return args
	}
	return append([]string{defaultTool}, args...)
}

// namesProgram tells "ld-shim gcc ..." from "ld-shim main.o ...".
func namesProgram(word, searchPath string) bool {
	name := filepath.Base(word)
	switch {
	case word == "" || word[0] == '-' || word[0] == '@':
		return false
	case command.GrammarOf(name) != 0 || activate.IsShimmed(name):
		return true
	case command.NvccLinks(name) || strings.Contains(name, ".so.") || command.IsSource(name):
		return false
	case !toolchain.Exists(word):
		return true
	case strings.Contains(word, "/"):
		return toolchain.IsExecutable(word)
	}
	return len(toolchain.OnPath(word, searchPath)) > 0
}

// findToolAfterLauncher looks through the words of ccache, env, or a project's own launcher.
func (c *call) findToolAfterLauncher(searchPath string) {
	// These start no compiler, though a file or a target may be named like one.
	name := filepath.Base(c.program.Path)
	if strings.HasSuffix(strings.TrimRight(name, "-0123456789"), "ar") || strings.Contains(name, "ranlib") || activate.IsMake(name) ||
		name == "cmake" && (len(c.args) < 2 || c.args[0] != "-E" || c.args[1] != "env" && c.args[1] != "time") {
		return
	}
	var between []string
	for i, word := range c.args[:min(len(c.args), 32)] {
		if activate.IsShim(filepath.Base(word)) {
			continue
		}
		between = append(between, activate.Unmirror(word))
		grammar := command.GrammarOf(activate.ToolName(word))
		if grammar == 0 || strings.HasPrefix(word, "-") || strings.Contains(word, "=") {
			continue
		}
		if tool, err := activate.Locate(word, searchPath, nil); err == nil && toolchain.IsExecutable(tool.Path) {
			c.between, c.tool, c.args = between, command.Tool{Path: tool.Compiler, Grammar: grammar}, c.args[i+1:]
			return
		}
	}
}

// spec is the process that runs the tool with these arguments.
func (c *call) spec(args []string) process.Spec {
	return process.Spec{Path: c.program.Path, Argv: slices.Concat([]string{c.program.Name}, c.between, args), Env: c.env}
}
