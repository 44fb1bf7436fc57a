package shim

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/probe"
	"github.com/linkshim/linkshim/internal/work"
)

// recordCompile remembers a compile or a device link that has succeeded. Failing to is no fault:
// a later link then explains where it would have repaired.
func (j *job) recordCompile(cmd *command.Command) {
	switch {
	case j.isDryRun, j.probe != probe.None:
	case cmd.Step() == command.Link:
		j.recordLibrary(cmd)
	case cmd.Step() == command.DeviceLink:
		j.recordObject(cmd, cmd.Output(), nil)
	case cmd.MakesObjects():
		for _, source := range cmd.Sources() {
			if !isStdin(source.Value()) {
				j.recordObject(cmd, cmd.ObjectOf(source), source)
			}
		}
	}
}

// recordLibrary remembers a library that also linked as it was given, and needs the runtime once repaired.
func (j *job) recordLibrary(cmd *command.Command) {
	if cmd == j.original || !cmd.Has(command.Shared) || j.first == nil || !j.first.OK() {
		return
	}
	if made, err := objfile.Read(cmd.Output()); err == nil && slices.ContainsFunc(made.Needed, evidence.IsRuntimeFile) {
		_ = work.SaveRecord(cmd.Output(), work.Record{AddedRuntime: true})
	}
}

func (j *job) recordObject(cmd *command.Command, object string, source *command.Arg) {
	made, err := objfile.Read(object)
	if err != nil || made.Kind != objfile.Relocatable {
		return
	}
	record := work.Record{Dir: j.dir, Started: j.started}
	if cmd.Tool().Grammar != command.Nvcc {
		record.IncludeDirs = cmd.IncludeDirs()
		record.AddedHeaders = len(record.IncludeDirs) > len(j.original.IncludeDirs())
		_ = work.SaveRecord(object, record)
		return
	}
	otherSources := lists.Filter(cmd.Sources(), func(other *command.Arg) bool { return source != nil && other != source })
	words, err := cmd.WithoutOutputs(otherSources...)
	if err != nil {
		return
	}
	record.Nvcc, record.Args, record.Env = words[0], words[1:], lists.Filter(j.env, work.AffectsNvcc)
	if made.HostLTO {
		record.InputDigest, _ = j.runner.InputDigest(&record)
	}
	_ = work.SaveRecord(object, record)
}
