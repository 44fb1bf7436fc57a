package shim

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/settings"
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
	calledAs := words[0]
	if shim := activate.LinkedShim(calledAs); shim != "" {
		words = append([]string{shim}, words[1:]...)
	}
	isLinked := words[0] != calledAs
	if name := activate.ToolName(words[0]); !activate.IsShimmed(name) && command.GrammarOf(name) == 0 {
		for words = words[1:]; len(words) > 0 && activate.IsShim(filepath.Base(words[0])); {
			words = words[1:]
		}
		if len(words) == 0 || !namesProgram(words[0], defaultTool) {
			words = append([]string{defaultTool}, words...)
		}
	} else if activate.IsClangShim(words[0]) {
		words = append([]string{clangsOwnLinker(name, c.env)}, words[1:]...)
	}
	var err error
	if c.program, err = activate.Locate(words[0], searchPath, running); err != nil {
		return nil, err
	}
	c.tool, c.args = command.Tool{Path: c.program.Compiler, Grammar: command.GrammarOf(activate.ToolName(words[0]))}, words[1:]
	if isLinked { // clang, lld and ccache go by the name that they are called by
		c.program.Name = filepath.Join(filepath.Dir(c.program.Path), filepath.Base(calledAs))
		if c.tool.Grammar == 0 { // ccache would take that path, a real compiler's, for its own
			c.program.Name = calledAs
		}
	}
	if c.tool.Grammar == 0 && !isLinked {
		c.findToolAfterLauncher(searchPath)
	}
	switch {
	case c.tool.Grammar != 0 || activate.IsLauncher(filepath.Base(c.program.Path)):
		c.nested = len(running) > 0
		c.env = c.env.With(runningVariable, strings.Join(append(running, c.program.Path), ":"))
	default: // ar, cmake and the like: what they run should still meet the shims
		// By its bare name, a program that looks for its own folder would find ours. make shows the name in $(MAKE).
		if c.env = env; c.program.Name != "make" {
			c.program.Name = c.program.Path
		}
	}
	return c, nil
}

// namesProgram tells "ld-shim gcc ..." from "ld-shim main.o ...".
func namesProgram(word, defaultTool string) bool {
	name := filepath.Base(word)
	switch {
	case word == "" || word[0] == '-' || word[0] == '@':
		return false
	case command.GrammarOf(name) != 0 || activate.IsShimmed(name):
		return true
	case command.NvccLinks(name) || strings.Contains(name, ".so.") || command.IsSource(name):
		return false
	case toolchain.Exists(word):
		return strings.Contains(word, "/") && toolchain.IsExecutable(word) || defaultTool == "nvcc"
	}
	return true
}

// findToolAfterLauncher looks through the words of ccache, env, or a project's own launcher.
func (c *call) findToolAfterLauncher(searchPath string) {
	// These start no compiler, though a file or a target may be named like one.
	name := filepath.Base(c.program.Path)
	if strings.HasSuffix(strings.TrimRight(name, "-0123456789"), "ar") || strings.Contains(name, "ranlib") || name == "make" ||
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

// adjustBuildTool lets cmake and make reach the links that PATH alone would not.
func (c *call) adjustBuildTool() {
	name := filepath.Base(c.program.Path)
	if c.tool.Grammar != 0 || name != "cmake" && name != "make" {
		return
	}
	self, _ := os.Executable()
	if chosen, _ := settings.Load(os.Getenv); name == "cmake" {
		c.args, c.env = activate.CMakeCall(self, c.args, c.env, chosen.Mode != settings.Off)
	} else if chosen.Mode != settings.Off {
		c.env = activate.MakeEnvironment(self, c.args, c.env)
	}
}

// spec is the process that runs the tool with these arguments.
func (c *call) spec(args []string) process.Spec {
	return process.Spec{Path: c.program.Path, Argv: slices.Concat([]string{c.program.Name}, c.between, args), Env: c.env}
}

// clangsOwnLinker asks the clang that started this shim which linker it would have run. That
// depends on its target and its own folders, and not on PATH alone.
func clangsOwnLinker(name string, env process.Environment) string {
	parent := fmt.Sprintf("/proc/%d/", os.Getppid())
	program, _ := os.Readlink(parent + "exe")
	line, _ := os.ReadFile(parent + "cmdline")
	if !strings.Contains(filepath.Base(program), "clang") || len(line) == 0 {
		return name
	}
	argv := slices.Insert(strings.Split(string(line[:len(line)-1]), "\x00"), 1, "-print-prog-name="+name)
	answer, _ := (&exec.Cmd{Path: program, Args: argv, Env: env}).Output()
	return cmp.Or(strings.TrimSpace(string(answer)), name)
}
