package shim

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/notes"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

// noteCompile remembers an nvcc compile or device link that has succeeded. Failing to is no
// fault: a later link then explains where it would have repaired.
func (j *job) noteCompile(cmd *command.Command) {
	if cmd.Tool.Grammar != command.Nvcc || j.trial || !cmd.MakesObjects() && cmd.Step() != command.DeviceLink {
		return
	}
	if cmd.Step() == command.DeviceLink {
		j.noteObject(cmd, cmd.Output(), nil)
		return
	}
	for _, source := range cmd.Sources() {
		j.noteObject(cmd, cmd.ObjectOf(source), source)
	}
}

func (j *job) noteObject(cmd *command.Command, object string, source *command.Arg) {
	if objfile.Identify(object).Kind != objfile.Relocatable || source != nil && isStdin(source.Value) {
		return
	}
	note := notes.Note{
		Nvcc: j.tool.Path, Dir: j.dir, Started: j.started, DeviceLink: source == nil,
		Env: slices.DeleteFunc(slices.Clone(j.env), func(entry string) bool { return !notes.Matters(entry) }),
	}
	edits := withoutOutputs(cmd)
	if source == nil {
		note.Inputs = deviceLinkInputs(cmd)
	} else {
		folders := []string{filepath.Dir(source.Value)}
		for _, a := range cmd.Options(command.Nvcc, "-I", "-isystem") {
			folders = append(folders, strings.Split(a.Value, ",")...)
		}
		note.Inputs, note.Folders = []string{source.Value}, notes.Survey(folders)
		for _, other := range cmd.Sources() {
			if other != source {
				edits = append(edits, command.Remove(other))
			}
		}
	}
	if bare, _, err := cmd.Apply(edits, ""); err == nil {
		note.Args = bare.Expanded()
		_ = notes.Save(object, note)
	}
}

func deviceLinkInputs(cmd *command.Command) (paths []string) {
	for _, in := range link.Libraries(cmd, objfile.NewCache(), func(string) bool { return true }).Inputs {
		if in.Kind.IsArchive() {
			paths = append(paths, in.Path)
		}
	}
	for _, a := range cmd.With(command.Input) {
		if !strings.Contains(a.Value, ".so") { // nvlink does not read those
			paths = append(paths, a.Value)
		}
	}
	return paths
}

func withoutOutputs(cmd *command.Command) []command.Edit {
	return command.RemoveAll(cmd.With(command.Output, command.SideOutput))
}

// Noted implements rewrite.Host.
func (j *job) Noted(object rewrite.Location) bool { return notes.Load(object) != nil }

func (j *job) recompile(w rewrite.Recompile) (step string, err error) {
	note := notes.Load(w.Object)
	if note == nil {
		return "", fmt.Errorf("%s has changed since it was compiled", w.Name)
	}
	stale := func(headers []string) error {
		if changed := note.Changed(headers); changed != "" {
			return fmt.Errorf("%s has changed since %s was made, so compiling again would link other code", changed, w.Name)
		}
		return nil
	}
	if err := stale(nil); err != nil {
		return "", err
	}
	noted, err := command.Parse(command.Tool{Path: note.Nvcc, Grammar: command.Nvcc}, note.Args, process.Environment(nil).Get)
	if err == nil {
		noted, _, err = noted.Apply([]command.Edit{command.Append(command.ForCompiler(w.Option), command.Verbatim("-o", w.Output))}, "")
	}
	if err != nil {
		return "", err
	}
	argv := append([]string{note.Nvcc}, noted.Argv()...)
	step = "(" + report.Quote("cd", note.Dir) + " && " + report.Quote(argv...) + ")"
	env := append(slices.DeleteFunc(slices.Clone(j.env.Without(command.NvccVariables()...)), notes.Matters), note.Env...)
	list := w.Output + ".d"
	if err := j.mustRun("compiling it again", append(argv, "-MD", "-MF", list), env, note.Dir); err != nil {
		return "", err
	}
	if !note.DeviceLink {
		headers, err := os.ReadFile(list)
		if err = cmp.Or(err, stale(notes.ParseHeaders(string(headers)))); err != nil {
			return "", err
		}
	}
	if (objfile.Location{Path: w.Output}).HasConstants(j.ScratchDir()) {
		return "", fmt.Errorf("a new copy of %s would record its temporary path, as --coverage does", w.Name)
	}
	if w.SameModuleID && !slices.Equal(moduleIDs(w.Object), moduleIDs(objfile.Location{Path: w.Output})) {
		return "", fmt.Errorf("a new copy of %s gets another module id than its device link holds", w.Name)
	}
	return step, nil
}

func moduleIDs(at objfile.Location) []string {
	o, err := objfile.ReadObject(at, "")
	if err != nil {
		return nil
	}
	return objfile.Suffixes(o.Defined, objfile.WrapperPrefix)
}
