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

// adjustBuildTool lets cmake and make reach the links that PATH alone would not.
func (c *call) adjustBuildTool() {
	name := filepath.Base(c.program.Path)
	if c.tool.Grammar != 0 || name != "cmake" && !activate.IsMake(name) {
		return
	}
	self, _ := os.Executable()
	if chosen, _ := settings.Load(os.Getenv); name == "cmake" {
		c.args, c.env = activate.CMakeCall(self, c.args, c.env, chosen.Mode != settings.Off)
	} else if chosen.Mode != settings.Off {
		c.env = activate.MakeEnvironment(self, c.args, c.env)
	}
}

// callersOwnLinker returns the linker that the compiler which started this shim would have run.
// That depends on its target and its own folders, and not on PATH alone.
func callersOwnLinker(name string, env process.Environment) string {
	// gcc has put its folders in the environment. clang must be asked.
	if own := toolchain.OnPath(name, env.Get(activate.CompilerPath)); len(own) > 0 {
		return own[0]
	}
	driver := os.Getppid()
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", driver))
	// This runs the linker for clang's offloading links. Asked anything, it would link again.
	if filepath.Base(program) == "clang-linker-wrapper" {
		driver = parentOf(driver)
		program, _ = os.Readlink(fmt.Sprintf("/proc/%d/exe", driver))
	}
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", driver))
	if !isLLVMDriver(filepath.Base(program)) || len(line) == 0 {
		return name
	}
	argv := slices.Insert(strings.Split(string(line[:len(line)-1]), "\x00"), 1, "-print-prog-name="+name)
	answer, _ := (&exec.Cmd{Path: program, Args: argv, Env: env}).Output()
	return cmp.Or(strings.TrimSpace(string(answer)), name)
}

func isLLVMDriver(name string) bool {
	return command.GrammarOf(name) == command.GCC && strings.Contains(name, "clang") ||
		slices.Contains([]string{"flang", "flang-new"}, strings.TrimRight(name, "-.0123456789"))
}

func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}
