package diagnose

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
)

func isMake(program string) bool { return matches(`(^|/)g?make$`, program) }

func (b *Build) makeFailure() *engine.Finding {
	if !isMake(b.words[0]) || slices.ContainsFunc(b.calls, func(c report.Call) bool { return c.IsNvcc }) {
		return nil
	}
	return b.makeDryRun(".", b.words[1:], 0)
}

// makeDryRun asks make what is left to do. After a failure, the first compiler in that is the one that
// failed. Before a build, any nvcc counts.
func (b *Build) makeDryRun(dir string, args []string, depth int) *engine.Finding {
	const maxDepth = 4
	home := folderAfter("-C", dir, args)
	// Even with -n, make runs $(shell), some recipes, and those that remake makefiles. With true for a shell they
	// do nothing, unless the makefile insists on its own or writes files itself.
	if len(grep(home, makefiles, `(?i)nvcc`)) == 0 || len(grep(home, makefiles, `override\s+SHELL|\$[({]file\s`)) > 0 {
		return nil
	}
	plan := b.Machine.Ask(slices.Concat([]string{"make", "-n", "-C", dir}, args, []string{"SHELL=true"})...)
	for _, step := range regexp.MustCompile(`\n|&&|;`).Split(plan, -1) {
		words := strings.Fields(strings.ReplaceAll(step, `"`, ""))
		switch {
		case len(words) < 2:
		case isMake(words[0]) && depth < maxDepth:
			if found := b.makeDryRun(home, words[1:], depth+1); found != nil {
				return found
			}
		case filepath.Base(words[0]) == "nvcc":
			return b.absentNvcc(home, words[0])
		case command.GrammarOf(words[0]) != 0 && b.words != nil:
			return nil
		}
	}
	return nil
}

// absentNvcc explains an nvcc that make cannot start. It returns nil if that one exists.
func (b *Build) absentNvcc(dir, nvcc string) *engine.Finding {
	if nvcc == "nvcc" && fspath.FirstOnPath(nvcc, b.env.Get("PATH")) == "" {
		return b.NvccOffPath("make")
	}
	root, isInBin := strings.CutSuffix(nvcc, "/bin/nvcc")
	if !isInBin || !filepath.IsAbs(nvcc) || fspath.Exists(nvcc) {
		return nil
	}
	namesRoot := regexp.QuoteMeta(root) + `([/\s"]|$)`
	if lines := slices.Concat(grep(dir, makefiles, namesRoot), grep(b.dir, makefiles, namesRoot)); root != "" && len(lines) > 0 {
		const assignment = `^(?:export\s+)?(\w+)\s*[:?]*=\s*(.*)`
		at, isVariable := lists.Find(lines, func(l line) bool { return matches(assignment, l.text) })
		if !isVariable {
			return b.absentToolkit(lines[0], root, "", "")
		}
		return b.absentToolkit(at, root, b.makeCommand(), regexp.MustCompile(assignment).ReplaceAllString(at.text, "$1=$2"))
	}
	// The root comes from the environment, is put together, or is not set at all.
	const variable = `\$[({](\w+)[)}]/bin/nvcc`
	for _, at := range grep(dir, makefiles, variable) {
		name := capture(variable, at.text)
		if isComputed := len(grep(dir, makefiles, `\b`+name+`\s*[:?]*=.*\$[({]shell`)) > 0; !isComputed {
			return b.absentToolkit(at, root, b.makeCommand(), name+"="+root)
		}
	}
	return nil
}

func (b *Build) makeCommand() string {
	if len(b.words) == 0 || !isMake(b.words[0]) {
		return "make"
	}
	return quote.Words(b.words...)
}
