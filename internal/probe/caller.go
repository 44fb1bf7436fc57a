package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
)

// isAskedByBuildSystem reports whether the command was started while the build is being planned:
// by a CMake or a meson that configures, or by make's $(shell).
func isAskedByBuildSystem() bool {
	child, caller := os.Getpid(), os.Getppid()
	for isShellCommand(caller) {
		child, caller = caller, parentOf(caller)
	}
	words := commandLine(caller)
	switch name := filepath.Base(words[0]); {
	case name == "cmake" || name == "ccmake" || name == "cmake-gui":
		// -E and -P run the steps of a build, as FindCUDA's do.
		return !slices.ContainsFunc(words, func(word string) bool { return word == "-E" || strings.HasPrefix(word, "-P") })
	case name == "make" || name == "gmake":
		return readsOutputOf(caller, child)
	}
	return len(words) > 1 && filepath.Base(words[1]) == "meson" && !slices.Contains(words, "--internal")
}

func commandLine(pid int) []string { return strings.Split(procFile(pid, "cmdline"), "\x00") }

func isShellCommand(pid int) bool {
	words := commandLine(pid)
	return len(words) > 2 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.HasSuffix(words[1], "c")
}

// readsOutputOf reports whether make has a pipe of its own to a child. A recipe writes where make does.
func readsOutputOf(parent, child int) bool {
	pipesOf := func(pid int) (pipes []string) {
		for _, number := range fspath.Names(fmt.Sprintf("/proc/%d/fd", pid)) {
			if target := fspath.LinkTarget(descriptor(pid, number)); strings.HasPrefix(target, "pipe:") {
				pipes = append(pipes, target)
			}
		}
		return pipes
	}
	output := fspath.LinkTarget(descriptor(child, "1"))
	isInherited := output == fspath.LinkTarget(descriptor(parent, "1")) || output == fspath.LinkTarget(descriptor(parent, "2"))
	return !isInherited && slices.Contains(pipesOf(parent), output)
}

// writesToConfigureLog knows the file in which hand-written configure scripts keep their tests' messages.
func writesToConfigureLog() bool {
	name := filepath.Base(fspath.LinkTarget(descriptor(os.Getpid(), "2")))
	return name == "config.log" || name == "configure.log"
}
