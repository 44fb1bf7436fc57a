package rewrite

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// The edits that turn a static link into a dynamic one with as much as possible still static.

func (p *pass) makeDynamic(flags []*command.Arg, why string) []Finding {
	f := Finding{Why: why, leaves: wasStatic}
	var instead []command.Piece
	if p.cmd.Tool.Grammar == command.LD {
		edits, possible := p.dynamicStartup()
		if !possible {
			return one(Finding{Why: why, Fix: "take -static off the compiler's command line"})
		}
		f.edits = edits
	} else {
		options, archives := p.staticRuntimes()
		if instead = []command.Piece{command.ForCompiler(options...)}; len(archives) > 0 {
			f.edits = append(f.edits, command.Append(archives...))
		}
	}
	for _, flag := range flags {
		f.edits, instead = append(f.edits, command.Replace(flag, instead...)), nil
	}
	for _, in := range p.link().Named() {
		f.edits = append(f.edits, p.keepArchive(in)...)
		if f.Caveat == "" && toolchain.IsCUDA(in.Name()) && !in.Kind.IsArchive() {
			shared, _ := p.link().Find(in.Name(), false)
			f.Caveat = p.loaderCaveat(cmp.Or(in.Path, shared))
		}
	}
	return one(f)
}

// keepArchive stops a name from meaning the archive's shared twin. glibc has to be shared as a whole.
func (p *pass) keepArchive(in *link.Input) []command.Edit {
	if !in.Kind.IsArchive() && in.Kind != objfile.Text {
		return nil
	}
	if toolchain.IsGlibc(in.Name()) {
		if in.Library != in.Name() && fspath.Exists(filepath.Join(filepath.Dir(in.Path), "libc.so")) {
			return []command.Edit{command.Replace(in.Arg, command.Lib(in.Name()))}
		}
		return nil
	}
	if dynamic, _ := p.link().Find(in.Library, false); in.Library == "" || dynamic == in.Path {
		return nil
	}
	if p.isNvcc() { // nvlink does not follow -l:
		return []command.Edit{command.Replace(in.Arg, command.File(in.Path))}
	}
	return []command.Edit{command.Replace(in.Arg, command.Lib(":"+filepath.Base(in.Path)))}
}

// staticRuntimes returns what keeps the libraries that the driver adds static.
func (p *pass) staticRuntimes() (options []string, archives []command.Piece) {
	options = []string{"-static-libgcc"}
	for _, in := range p.link().Inputs {
		switch name := in.Library; {
		case in.Arg != nil, name == "", toolchain.IsGlibc(name), toolchain.IsCUDA(name), strings.HasPrefix(name, "gcc"), !in.Kind.IsArchive():
		case name == "stdc++" || name == "c++":
			options = append(options, "-static-libstdc++")
		default:
			archives = append(archives, command.Lib(":"+filepath.Base(in.Path)))
		}
	}
	if p.cmd.Has(command.StaticPIE) {
		options = append(options, "-pie")
	}
	return options, archives
}

// dynamicStartup does at ld what the driver would have done without -static. With any less, the
// program links and then cannot start, or cannot throw.
func (p *pass) dynamicStartup() (edits []command.Edit, possible bool) {
	twins := map[string]string{"crtbeginT.o": "crtbegin.o", "rcrt1.o": "Scrt1.o", "grcrt1.o": "gcrt1.o"}
	for _, in := range p.link().Named() {
		if twin := twins[filepath.Base(in.Path)]; twin != "" {
			if twin = strings.TrimSuffix(in.Path, filepath.Base(in.Path)) + twin; !fspath.Exists(twin) {
				return nil, false
			}
			edits = append(edits, command.Replace(in.Arg, command.File(twin)))
		}
	}
	edits = append(edits, command.RemoveAll(p.cmd.Options(command.LD, "-no-dynamic-linker"))...)
	// glibc can be run as a program, so it names its own loader.
	loader := Location{Path: p.link().FindIn(p.link().Dirs, "libc.so.6")}.Interpreter()
	if !p.isShared() {
		edits = append(edits, command.Append(command.ForLinker("-dynamic-linker", loader, "--eh-frame-hdr")))
	}
	return edits, loader != ""
}
