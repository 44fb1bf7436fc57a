package rewrite

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var hostLTO = Rule{
	Name: "host-lto",
	Summary: "Takes nvcc's objects out of the host compiler's link-time optimisation, which cannot merge two of them: " +
		"by the same recompile as for -fPIC, or with -fno-lto if every object also holds machine code.",
	Symptoms: []string{"Error: symbol `fatbinData' is already defined"},
	CMake:    "give CUDA sources -Xcompiler=-fno-lto, or keep -flto out of their flags",
	Make:     "keep -flto out of -Xcompiler, or add -Xcompiler -fno-lto",
	looks:    AfterFailure,
	scope:    cudaLink,
	once:     true,
	check:    checkHostLTO,
}

// fatbinLabel is the assembler label that nvcc puts into every object.
const fatbinLabel = "fatbinData"

func checkHostLTO(p *pass) []Finding {
	if !p.said(fatbinLabel) {
		return nil
	}
	const clash = " holds the host's intermediate code, and link-time optimisation cannot merge two CUDA objects"
	optimised := slices.DeleteFunc(p.userObjects(), func(u *link.Unit) bool { return !u.HostLTO })
	// A slim object hides which members of an archive it takes.
	for _, in := range p.link().Named() {
		if !in.Kind.IsArchive() || toolchain.IsCUDA(in.Name()) || !p.resolved().Partial {
			continue
		}
		for _, member := range p.objectsOf(in) {
			if member.HostLTO && !slices.ContainsFunc(optimised, func(u *link.Unit) bool { return u.Object == member }) {
				optimised = append(optimised, &link.Unit{Object: member, Input: in})
			}
		}
	}
	// A slim object shows no device code, but only nvcc's compiles are noted.
	noted := slices.DeleteFunc(slices.Clone(optimised), func(u *link.Unit) bool { return !p.canRecompile(u) })
	f := Finding{Fix: "compile the CUDA sources with -Xcompiler -fno-lto"}
	switch {
	case len(noted) > 0:
		f.Why = andOthers(noted) + clash
		f.edits, f.work = p.recompile(noted, "-fno-lto")
	case p.isNvcc() && len(p.cmd.Sources()) > 0 && len(optimised) == 0,
		p.cmd.Tool.Grammar != command.LD && len(optimised) > 0 && !slices.ContainsFunc(optimised, func(u *link.Unit) bool { return u.Slim }):
		f = repair("link-time optimisation cannot merge two CUDA objects, and this link can do without it", command.Append(command.ForCompiler("-fno-lto")))
	case len(optimised) > 0:
		byNvcc := slices.DeleteFunc(slices.Clone(optimised), func(u *link.Unit) bool {
			return u.DeviceBytes == 0 && !u.DefinesAny(func(name string) bool { return strings.HasPrefix(name, "tmpxft_") })
		})
		if len(byNvcc) == 0 {
			byNvcc = optimised
		}
		f.Why = andOthers(byNvcc) + clash
	default:
		return nil
	}
	return one(f)
}
