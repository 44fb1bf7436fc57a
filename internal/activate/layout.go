// Package activate puts the shims in front of the real tools, and finds the real tools behind them.
//
// Everything here is lasting, because builds remember the paths:
//
//	DATA/bin/nvcc-shim              CMake's launcher
//	DATA/bin/linkshim               runs the lines that make's hook passes on
//	DATA/hook.cmake, configure.cmake
//	DATA/shims/KEY/bin/TOOL         a shim for each tool that is installed; this folder goes on PATH
//	DATA/shims/KEY/ENTRY            links to the toolkit's folders, for builds that go up from nvcc
//	DATA/shims/KEY/.real/TOOL       links to the real tools
//	DATA/shims/KEY/.linkers/LINKER  shims for a compiler that has a linker of its own
//	DATA/shims/KEY/.recipe          the script that leads from make's hook to DATA/bin/linkshim
package activate

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/toolchain"
)

const (
	shimsMark = "/linkshim/shims/"
	keyLength = 16

	programName = ".program"
	realDir     = ".real"
	linkersDir  = ".linkers"
	runnerName  = ".recipe"
	toolkitLink = ".toolkit"

	// ccache passes over a compiler whose file has a name like its own. It then hashes the real
	// compiler, as it does with no shim, so each shim is a link to a file with this prefix.
	programPrefix = "ccache-skips-"
)

// The programs.
const (
	Linkshim = "linkshim"
	NvccShim = "nvcc-shim"
	LdShim   = "ld-shim"
)

// IsLauncher reports whether a program runs the compiler that it is given.
func IsLauncher(name string) bool { return name == "ccache" || name == "sccache" || name == "distcc" }

// IsShim reports whether a name is that of one of the two shims.
func IsShim(name string) bool { return name == NvccShim || name == LdShim }

// IsShimmed reports whether a program gets a shim. MPI's wrappers need none: they call the compiler by name.
func IsShimmed(name string) bool {
	return command.GrammarOf(name) != 0 && !strings.HasPrefix(name, "mpi") && name != "mold" || IsLauncher(name) || name == "cmake" || IsMake(name)
}

// ToolName is the tool that a shim stands for, given the path that it was called by.
func ToolName(path string) string { return strings.TrimPrefix(filepath.Base(path), programPrefix) }

// splitFolder divides a path at the end of DATA/shims/KEY. It judges by the text alone, so that
// it costs nothing and also knows the folders of other users and installations.
func splitFolder(path string) (folder, rest string, inside bool) {
	at := strings.LastIndex(path, shimsMark)
	end := at + len(shimsMark) + keyLength
	if at < 0 || end > len(path) || strings.Trim(path[end-keyLength:end], "0123456789abcdef") != "" {
		return "", "", false
	}
	return path[:end], path[end:], true
}

// IsShimFolder reports whether an entry of PATH is a folder of shims.
func IsShimFolder(dir string) bool {
	_, rest, inside := splitFolder(dir)
	return inside && strings.TrimSuffix(rest, "/") == "/bin"
}

// MayMention is a quick test for text that Unmirror could change.
func MayMention(text string) bool { return strings.Contains(text, shimsMark) }

// Unmirror replaces paths into folders of shims by the real ones, so that none of them ends up
// in a program or a CMake cache.
func Unmirror(text string) string {
	before, rest, inside := splitFolder(text)
	if !inside {
		return text
	}
	// Whatever precedes the path, such as -I or another entry of a list, is found by trial.
	for start := range len(before) {
		if before[start] != '/' || !toolchain.Exists(before[start:]+"/"+realDir) {
			continue
		}
		folder := before[start:]
		end := strings.IndexAny(rest+":", ":;, ")
		// The folder itself stands for the toolkit's and for the compiler's alike, as in -ccbin.
		if strings.TrimSuffix(rest[:end], "/") == "/bin" {
			return Unmirror(before[:start]) + folder + rest
		}
		if name, inBin := strings.CutPrefix(rest[:end], "/bin/"); inBin {
			sibling, _ := os.Readlink(folder + "/bin/" + name)
			if tool := cmp.Or(recorded(folder, ToolName(name)), sibling); tool != "" && !strings.Contains(name, "/") {
				return Unmirror(before[:start]) + tool + rest[end:]
			}
		}
		if root, err := os.Readlink(folder + "/" + toolkitLink); err == nil {
			return Unmirror(before[:start]) + root + rest
		}
	}
	return text
}

func recorded(folder, name string) string {
	path, _ := os.Readlink(folder + "/" + realDir + "/" + name)
	return path
}
