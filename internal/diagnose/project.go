package diagnose

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/quote"
)

// line is one line of a build file, without its comment.
type line struct {
	file, text string
	number     int
}

func (l line) String() string { return fmt.Sprintf("%s:%d", l.file, l.number) }

const (
	makefiles  = `(?i)^(gnu)?makefile|^make\.|\.(mk|mak|make|inc|config)$`
	cmakeFiles = `^CMakeLists\.txt$|\.cmake$`
)

// grep returns the lines that match a pattern, in the files of a tree that have such names.
func grep(dir, names, pattern string) (found []line) {
	isWanted, hasPattern := regexp.MustCompile(names).MatchString, regexp.MustCompile(pattern).MatchString
	entriesLeft := 20000 // the folder may be a whole home
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		entriesLeft--
		switch {
		case err != nil || entriesLeft < 0 || (entry.IsDir() && entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || !isWanted(entry.Name()):
			return nil
		}
		for i, text := range strings.Split(read(path), "\n") {
			if text, _, _ = strings.Cut(text, "#"); hasPattern(text) {
				found = append(found, line{path, strings.TrimSpace(text), i + 1})
			}
		}
		return nil
	})
	return found
}

// folderAfter returns the folder that an option such as -C names, or else dir.
func folderAfter(option, dir string, args []string) string {
	named := capture(`(?m)^`+option+`\n?(.+)`, strings.Join(args, "\n"))
	if filepath.IsAbs(named) {
		return named
	}
	return filepath.Join(dir, named)
}

// absentToolkit explains a line that names a root which has no nvcc. If a setting on a program's command line
// overrules the line, it is given as NAME=VALUE, with the line's own value. Otherwise only an edit helps.
func (b *Build) absentToolkit(at line, root, program, setting string) *engine.Finding {
	newRoot, remark := "/path/to/cuda", "  # no toolkit was found, so install one first"
	if t := b.toolkitFor(nil); t != nil {
		newRoot, remark = t.Root, ""
	}
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "&", `\&`).Replace
	fix := quote.Words("sed", "-i", fmt.Sprintf("%ds|%s|%s|", at.number, escape(root), escape(newRoot)), at.file)
	if name, value, isSetting := strings.Cut(setting, "="); isSetting {
		fix = program + " " + name + "=" + quote.Words(strings.Replace(value, root, newRoot, 1))
	}
	return cause("absent-toolkit", fix+remark, "%s leads to %s/bin/nvcc, which does not exist", at, root)
}
