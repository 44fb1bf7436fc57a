package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// SiteFlags names the rule whose edit the user has asked for, and which is therefore no repair.
const SiteFlags = "site-flags"

var siteFlags = Rule{
	Name:    SiteFlags,
	Summary: "Adds LINKSHIM_LINK_FLAGS to a link that is driven by nvcc, names a CUDA library, or names a shared library that uses CUDA.",
	CMake:   "add the flags with add_link_options",
	Make:    "add the flags to LDFLAGS",
	looks:   BeforeRun | AfterFailure,
	scope:   anyLink,
	check:   checkSiteFlags,
}

func checkSiteFlags(p *pass) []Finding {
	if len(p.options.LinkFlags) == 0 || !p.namesCUDA() && !slices.ContainsFunc(
		link.Libraries(p.cmd, p.files, func(name string) bool { return !toolchain.IsGlibc(name) }).Inputs,
		func(in *link.Input) bool { return in.Kind == objfile.Shared && p.isCUDALibrary(in) }) {
		return nil
	}
	pieces, _ := command.FromGCC(p.options.LinkFlags...)
	// ld has no use for the compiler's options.
	pieces = slices.DeleteFunc(pieces, func(piece command.Piece) bool { return !piece.Reaches(p.cmd.Tool.Grammar) })
	if len(pieces) == 0 {
		return nil
	}
	return one(repair("LINKSHIM_LINK_FLAGS asks for this in every CUDA link", command.Append(pieces...)))
}
