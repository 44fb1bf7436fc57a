package repair

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// MakeDynamic returns the repair that turns a static link into a dynamic one, with as much as
// possible still static. flags are the words that make it static. It gives evidence.WasStatic.
func MakeDynamic(e *evidence.Command, flags []*command.Arg, why string) rule.Finding {
	const subject = "-static"
	f := rule.Finding{Subject: subject, Why: why, Gives: evidence.WasStatic}
	var instead []command.Piece
	if e.IsLinker() {
		edits, possible := dynamicStartup(e)
		if !possible {
			return rule.Advice(subject, why, "take -static off the compiler's command line")
		}
		f.Edits = edits
	} else {
		options, archives := staticRuntimes(e)
		instead = []command.Piece{command.ForCompiler(options...)}
		if len(archives) > 0 {
			f.Edits = append(f.Edits, command.Append(archives...))
		}
	}
	f.Edits = append(f.Edits, command.Replace(flags[0], instead...))
	f.Edits = append(f.Edits, command.RemoveAll(flags[1:])...)
	for _, in := range e.Link().Named() {
		f.Edits = append(f.Edits, keepArchive(e, in)...)
		if f.Caveat == "" && in.IsCUDA() && !in.Kind.IsArchive() {
			shared, _ := e.Link().Find(in.Name(), false)
			WarnOfLoader(e, &f, cmp.Or(in.Path, shared))
		}
	}
	return f
}

// keepArchive stops a name from meaning the archive's shared twin. glibc has to be shared as a whole.
func keepArchive(e *evidence.Command, in *link.Input) []command.Edit {
	if !in.Kind.IsArchive() && in.Kind != objfile.Text {
		return nil
	}
	if toolchain.IsGlibc(in.Name()) {
		if in.SearchName != in.Name() && fspath.Exists(filepath.Join(filepath.Dir(in.Path), "libc.so")) {
			return []command.Edit{command.Replace(in.Arg, command.Lib(in.Name()))}
		}
		return nil
	}
	if dynamic, _ := e.Link().Find(in.SearchName, false); in.SearchName == "" || dynamic == in.Path {
		return nil
	}
	if e.IsNvcc() { // nvlink does not follow -l:
		return []command.Edit{command.Replace(in.Arg, command.File(in.Path))}
	}
	return []command.Edit{command.Replace(in.Arg, command.Lib(":"+filepath.Base(in.Path)))}
}

// staticRuntimes returns what keeps the libraries that the driver adds static.
func staticRuntimes(e *evidence.Command) (options []string, archives []command.Piece) {
	options = []string{"-static-libgcc"}
	for _, in := range e.Link().Inputs {
		name := in.SearchName
		isDriversArchive := in.Arg == nil && name != "" && in.Kind.IsArchive()
		switch {
		case !isDriversArchive, toolchain.IsGlibc(name), in.IsCUDA(), strings.HasPrefix(name, "gcc"):
		case name == "stdc++" || name == "c++":
			options = append(options, "-static-libstdc++")
		default:
			archives = append(archives, command.Lib(":"+filepath.Base(in.Path)))
		}
	}
	if e.Line.Has(command.StaticPIE) {
		options = append(options, "-pie")
	}
	return options, archives
}

// dynamicStartup does at ld what the driver would have done without -static. With any less, the
// program links and then cannot start, or cannot throw.
func dynamicStartup(e *evidence.Command) (edits []command.Edit, possible bool) {
	twins := map[string]string{"crtbeginT.o": "crtbegin.o", "rcrt1.o": "Scrt1.o", "grcrt1.o": "gcrt1.o"}
	for _, in := range e.Link().Named() {
		dir, name := filepath.Split(in.Path)
		if twins[name] == "" {
			continue
		}
		if !fspath.Exists(dir + twins[name]) {
			return nil, false
		}
		edits = append(edits, command.Replace(in.Arg, command.File(dir+twins[name])))
	}
	edits = append(edits, command.RemoveAll(e.Line.Options(command.LD, "-no-dynamic-linker"))...)
	// glibc can be run as a program, so it names its own loader.
	loader := objfile.InterpreterOf(e.Link().FindIn(e.Link().Dirs, "libc.so.6"))
	if !e.IsShared() {
		edits = append(edits, command.Append(command.ForLinker("-dynamic-linker", loader, "--eh-frame-hdr")))
	}
	return edits, loader != ""
}
