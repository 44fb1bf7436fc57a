package shim

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

// Prepare implements rewrite.Host.
func (j *job) Prepare(work rewrite.Work) (steps []string, err error) {
	if j.ScratchDir() == "" {
		return nil, errNoScratch
	}
	dir := filepath.Dir(work.Product())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	var step string
	switch w := work.(type) {
	case rewrite.WriteFile:
		step, err = report.Quote("echo", strings.TrimSpace(w.Text))+" >"+report.Quote(w.Path), os.WriteFile(w.Path, []byte(w.Text), 0o600)
	case rewrite.Symlink:
		step, err = report.Quote("ln", "-sf", w.Target, w.Path), os.Symlink(w.Target, w.Path)
	case rewrite.RunNvcc:
		argv := slices.Concat(w.Argv, []string{"-o", w.Output})
		step, err = report.Quote(argv...), j.mustRun("the device link", argv, j.env, "")
	case rewrite.Recompile:
		step, err = j.recompile(w)
	case rewrite.Repack:
		step, err = j.repack(w)
	}
	return []string{report.Quote("mkdir", "-p", dir), step}, err
}

func (j *job) mustRun(what string, argv []string, env process.Environment, dir string) error {
	result, err := j.helper(argv, env, dir)
	if err != nil || result.OK() {
		return err
	}
	lines := strings.Split(strings.TrimSpace(result.Text()), "\n")
	line := lines[max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error") || strings.Contains(line, "fatal") }))]
	return fmt.Errorf("%s failed: %s", what, line)
}

// repack writes the members out and has ar archive them. Members can share a name, which rules
// out replacing one in a copy; the step that it returns does that, since it is short.
func (j *job) repack(w rewrite.Repack) (step string, err error) {
	library, err := objfile.ReadArchive(w.Archive)
	if err != nil {
		return "", err
	}
	members, err := library.Members()
	if err != nil {
		return "", err
	}
	thin := objfile.Identify(w.Archive).Kind == objfile.ThinArchive
	var paths, sources []string
	step = report.Quote("cp", w.Archive, w.Output)
	for i, member := range members {
		from := member.Location
		if replacement := w.Replaced[from]; replacement != "" {
			from = objfile.Location{Path: replacement}
			renamed := filepath.Join(filepath.Dir(replacement), "member", filepath.Base(member.Name))
			step += " && " + report.Quote("install", "-D", replacement, renamed) + " && " + report.Quote("ar", "rs", w.Output, renamed)
		}
		path := filepath.Join(filepath.Dir(w.Output), strconv.Itoa(i), filepath.Base(member.Name))
		if err := extract(from, path); err != nil {
			return "", err
		}
		paths, sources = append(paths, path), append(sources, from.Path)
	}
	if thin {
		step = report.Quote(append([]string{"ar", "qcs", w.Output}, sources...)...)
	}
	list := w.Output + ".rsp"
	if err := os.WriteFile(list, []byte(command.JoinResponseFile(paths)), 0o600); err != nil {
		return "", err
	}
	return step, j.mustRun("ar", []string{j.archiver(), "qcs", w.Output, "@" + list}, j.env, "")
}

// archiver is the ar that belongs to the link's compiler, such as conda's or a cross compiler's.
func (j *job) archiver() string {
	if driver := link.HostCompiler(j.original); strings.Count(filepath.Base(driver), "-") >= 2 {
		stem := strings.TrimRight(driver, "-0123456789.")
		if ar := stem[:strings.LastIndexByte(stem, '-')] + "-ar"; fspath.IsExecutable(ar) {
			return ar
		}
	}
	return "ar"
}

func extract(from objfile.Location, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return from.With(func(r *io.SectionReader) error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, r)
		return errors.Join(err, file.Close())
	})
}
