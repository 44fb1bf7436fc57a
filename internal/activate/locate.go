package activate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Real is a tool behind the shims.
type Real struct {
	Path string // what to run
	Name string // its argv[0]: as typed where that finds the same file, as it would with no shim
	// Compiler is Path, or the tool behind it if Path is ccache or distcc posing as the tool.
	Compiler string
}

// NotFoundError reports a tool that is not installed.
type NotFoundError struct{ Name, Searched string }

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("cannot find the real %s; searched %s", e.Name, e.Searched)
}

// Is makes it a kind of fs.ErrNotExist.
func (e *NotFoundError) Is(target error) bool { return target == fs.ErrNotExist }

// Locate finds the tool that a word means. searchPath has no folders of shims. running lists
// the tools that have led to this call; they are passed over, since they would call us again.
func Locate(word, searchPath string, running []string) (Real, error) {
	if !strings.Contains(word, "/") {
		return search(word, searchPath, running)
	}
	name := ToolName(word)
	folder, _, inside := splitFolder(word)
	var tool string
	if inside {
		tool = recorded(folder, name)
	}
	switch kind := linkKind(word); {
	case InLinkersFolder(word):
		return search(name, searchPath, running)
	case tool != "":
		// gcc has just found this ld on PATH. Other shims are named by builds that remember them,
		// and must stay the tool that they were.
		if command.GrammarOf(filepath.Base(word)) == command.LD && strings.Contains(os.Getenv("PATH"), folder) || slices.Contains(running, tool) {
			return searchInFull(name, searchPath, running)
		}
		word = tool
	case kind == toolLink:
		word = behindLink(word)
	case kind == shimLink:
		return searchInFull(name, searchPath, running)
	}
	if !toolchain.Exists(word) {
		return Real{}, &NotFoundError{name, word}
	}
	found := Real{word, word, word}
	if linkKind(word) == launcherLink {
		if behind, err := search(name, searchPath, nil); err == nil {
			found.Compiler = behind.Compiler
		}
	}
	return found, nil
}

func searchInFull(name, searchPath string, running []string) (Real, error) {
	found, err := search(name, searchPath, running)
	found.Name = found.Path
	return found, err
}

func search(name, searchPath string, running []string) (found Real, err error) {
	var fallback string
	first := true
	for dir := range strings.SplitSeq(searchPath, ":") {
		path := toolchain.InDir(dir, name)
		if !toolchain.IsExecutable(path) {
			continue
		}
		kind := linkKind(path)
		if kind == toolLink {
			path, first = behindLink(path), false
		}
		switch {
		case kind == shimLink:
		case slices.Contains(running, path):
			fallback = path // a tool may call itself for good reason
		default:
			if found.Path == "" {
				if found = (Real{path, path, path}); first {
					found.Name = name
				}
			}
			if kind != launcherLink {
				found.Compiler = path
				return found, nil
			}
		}
		first = false
	}
	if found.Path == "" && fallback != "" && len(running) < maxNesting {
		found = Real{fallback, fallback, fallback}
	}
	if found.Path == "" {
		return found, &NotFoundError{name, "PATH: " + searchPath}
	}
	return found, nil
}

const maxNesting = 8

type link uint8

const (
	otherLink    link = iota
	shimLink          // to one of the two programs, made by hand
	toolLink          // to a tool's shim, as ln -s $(which gcc-11) makes; it means that tool
	launcherLink      // ccache or distcc, posing as a compiler
)

func linkKind(path string) link {
	target, err := os.Readlink(path)
	switch name := filepath.Base(target); {
	case err != nil:
		return otherLink
	case MayMention(target) && behindLink(path) != "":
		return toolLink
	case IsShim(name), strings.HasPrefix(name, programPrefix):
		return shimLink
	case IsLauncher(name) && name != filepath.Base(path):
		return launcherLink
	}
	return otherLink
}

func behindLink(path string) string {
	folder, rest, _ := splitFolder(toolchain.Resolved(path))
	return recorded(folder, ToolName(rest))
}

// LinkedShim returns the running shim's own path, if it was called through a link of another name.
func LinkedShim(calledAs string) string {
	if IsShim(filepath.Base(calledAs)) || MayMention(calledAs) {
		return ""
	}
	self, _ := os.Executable()
	if !strings.HasPrefix(filepath.Base(self), programPrefix) || ToolName(self) == ToolName(calledAs) {
		return ""
	}
	return self
}
