package shim

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/compiles"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

// recordCompile remembers an nvcc compile or device link that has succeeded. Failing to is no
// fault: a later link then explains where it would have repaired.
func (j *job) recordCompile(cmd *command.Command) {
	makesObjects := cmd.MakesObjects() || cmd.Step() == command.DeviceLink
	if cmd.Tool().Grammar != command.Nvcc || j.trial || !makesObjects {
		return
	}
	if cmd.Step() == command.DeviceLink {
		j.recordObject(cmd, cmd.Output(), nil)
		return
	}
	for _, source := range cmd.Sources() {
		j.recordObject(cmd, cmd.ObjectOf(source), source)
	}
}

func (j *job) recordObject(cmd *command.Command, object string, source *command.Arg) {
	if objfile.Identify(object).Kind != objfile.Relocatable || (source != nil && isStdin(source.Value())) {
		return
	}
	record := compiles.Record{
		Nvcc: j.tool.Path, Dir: j.dir, Started: j.started, DeviceLink: source == nil,
		Env: slices.DeleteFunc(slices.Clone(j.env), func(entry string) bool { return !compiles.Matters(entry) }),
	}
	edits := withoutOutputs(cmd)
	if source == nil {
		record.Inputs = deviceLinkInputs(cmd)
	} else {
		folders := []string{filepath.Dir(source.Value())}
		for _, a := range cmd.Options(command.Nvcc, "-I", "-isystem") {
			folders = append(folders, strings.Split(a.Value(), ",")...)
		}
		record.Inputs, record.Folders = []string{source.Value()}, compiles.Survey(folders)
		for _, other := range cmd.Sources() {
			if other != source {
				edits = append(edits, command.Remove(other))
			}
		}
	}
	if bare, _, err := cmd.Apply(edits, ""); err == nil {
		record.Args = bare.Expanded()
		_ = compiles.Save(object, record)
	}
}

func deviceLinkInputs(cmd *command.Command) (paths []string) {
	for _, in := range link.Libraries(cmd, objfile.NewCache(), link.AnyName).Inputs {
		if in.Kind.IsArchive() {
			paths = append(paths, in.Path)
		}
	}
	for _, a := range cmd.With(command.Input) {
		if !strings.Contains(a.Value(), ".so") { // nvlink does not read those
			paths = append(paths, a.Value())
		}
	}
	return paths
}

func withoutOutputs(cmd *command.Command) []command.Edit {
	return command.RemoveAll(cmd.With(command.Output, command.SideOutput))
}
