package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/proc"
)

// isAskedByBuildSystem reports whether the command was started while the build is being planned:
// by a CMake or a meson that configures, or by make's $(shell).
func isAskedByBuildSystem() bool {
	// Scripts and launchers such as timeout may stand between, and the nearest build tool decides.
	for child, caller := proc.Self(), proc.Self().Parent(); caller > 0; child, caller = caller, caller.Parent() {
		words := caller.Words()
		switch caller.Name() {
		case "cmake", "ccmake", "cmake-gui":
			// These run the steps of a build, as -P does for FindCUDA.
			return !slices.ContainsFunc(words, func(word string) bool { return word == "-E" || word == "--build" || strings.HasPrefix(word, "-P") })
		case "make", "gmake":
			return readsOutputOf(caller, child)
		case "ninja", "linkshim":
			return false
		}
		if len(words) > 1 && filepath.Base(words[1]) == "meson" {
			return !slices.Contains(words, "--internal")
		}
	}
	return false
}

// readsOutputOf reports whether make has a pipe of its own to a child. A recipe writes where make does.
func readsOutputOf(parent, child proc.ID) bool {
	return slices.ContainsFunc(child.Descriptors(), func(number int) bool {
		output := fspath.LinkTarget(child.Descriptor(number))
		ends := lists.Filter(parent.Descriptors(), func(own int) bool { return fspath.LinkTarget(parent.Descriptor(own)) == output })
		// make holds both ends of its jobserver's pipe, and one that both have inherited has the same number.
		isOwnPipe := strings.HasPrefix(output, "pipe:") && len(ends) == 1 && ends[0] > 2 && ends[0] != number
		return isOwnPipe && (number == 1 || number >= firstSavedDescriptor)
	})
}

// writesToConfigureLog knows the file in which hand-written configure scripts keep their tests' messages.
func writesToConfigureLog() bool {
	name := filepath.Base(fspath.LinkTarget(proc.Self().Descriptor(2)))
	return name == "config.log" || name == "configure.log"
}
