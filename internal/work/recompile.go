package work

import (
	"fmt"
	"os"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/compiles"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
)

// Recompile repeats the recorded compile of an object with one more host compiler option.
type Recompile struct {
	Object       objfile.Location
	Name         string // the object's, for people
	Option       string
	Output       string
	SameModuleID bool // a device link holds the object's id, so it must not change
}

func (w Recompile) product() string { return w.Output }

func (w Recompile) do(s *Shop) (string, error) {
	record := compiles.Load(w.Object)
	if record == nil {
		return "", fmt.Errorf("%s has changed since it was compiled", w.Name)
	}
	if err := w.checkUnchanged(record, nil); err != nil {
		return "", err
	}
	argv, err := withOption(record, w.Option)
	if err != nil {
		return "", err
	}
	env := slices.DeleteFunc(slices.Clone(s.env.Without(command.NvccVariables()...)), compiles.Matters)
	list := w.Output + ".d"
	if err := s.mustRun("compiling it again", slices.Concat(argv, []string{"-o", w.Output, "-MD", "-MF", list}), append(env, record.Env...), record.Dir); err != nil {
		return "", err
	}
	if !record.DeviceLink {
		headers, err := os.ReadFile(list)
		if err != nil {
			return "", err
		}
		if err := w.checkUnchanged(record, compiles.ParseHeaders(string(headers))); err != nil {
			return "", err
		}
	}
	// After cd, OLDPWD is the folder of the link.
	step := fmt.Sprintf(`(%s && %s -o "$OLDPWD"/%s)`, quote.Words("cd", record.Dir), quote.Words(argv...), s.shellCommand(w.Output))
	return step, w.checkCopy(s)
}

func withOption(record *compiles.Record, option string) (argv []string, err error) {
	recorded, err := command.Parse(command.Tool{Path: record.Nvcc, Grammar: command.Nvcc}, record.Args, process.Environment(nil).Get)
	if err != nil {
		return nil, err
	}
	edited, _, err := recorded.Apply([]command.Edit{command.Append(command.ForCompiler(option))}, "")
	if err != nil {
		return nil, err
	}
	return append([]string{record.Nvcc}, edited.Argv()...), nil
}

func (w Recompile) checkUnchanged(record *compiles.Record, headers []string) error {
	if changed := record.Changed(headers); changed != "" {
		return fmt.Errorf("%s has changed since %s was made, so compiling again would link other code", changed, w.Name)
	}
	return nil
}

// checkCopy finds what keeps the new object from standing in for the old.
func (w Recompile) checkCopy(s *Shop) error {
	copied := objfile.Location{Path: w.Output}
	if copied.HasConstants(s.ScratchDir()) {
		return fmt.Errorf("a new copy of %s would record its temporary path, as --coverage does", w.Name)
	}
	if w.SameModuleID && !slices.Equal(moduleIDs(w.Object), moduleIDs(copied)) {
		return fmt.Errorf("a new copy of %s gets another module id than its device link holds", w.Name)
	}
	return nil
}

func moduleIDs(at objfile.Location) []string {
	o, err := objfile.ReadObject(at, "")
	if err != nil {
		return nil
	}
	return o.Modules()
}
