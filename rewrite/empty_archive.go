package rewrite

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var emptyArchive = Rule{
	Name: "empty-archive",
	Summary: "Turns an empty libdl.a on nvcc's line into -ldl. Drops any other archive with no members once nvlink has rejected it; " +
		"glibc's become -lrt and -lpthread.",
	Symptoms: []string{"nvlink fatal   : Could not open input file '/usr/lib/x86_64-linux-gnu/libdl.a'"},
	CMake:    "link ${CMAKE_DL_LIBS}, rt or Threads::Threads instead of the archive's path, and do not link empty libraries",
	Make:     "write -ldl, -lrt or -lpthread instead of the archive's path, and drop other empty archives",
	looks:    BeforeRun | AfterFailure,
	scope:    nvccLinks,
	check:    checkEmptyArchive,
}

func checkEmptyArchive(p *pass) (findings []Finding) {
	if p.look == BeforeRun {
		for a := range p.cmd.All() {
			if a.Role == command.Input && a.Reader == command.Nvcc && strings.HasSuffix(a.Value, "libdl.a") &&
				filepath.Base(a.Value) == "libdl.a" && p.files.Header(a.Value).Kind == objfile.Empty {
				findings = append(findings, repair(a.Value+" is empty, and some releases of nvlink cannot read that", command.Replace(a, command.Lib("dl"))))
			}
		}
		return merged(findings)
	}
	if !p.nvlinkFailed() {
		return nil
	}
	// nvlink stops at the first, and would reject any other of the same size.
	var empty []*command.Arg
	paths, rejected := map[*command.Arg]string{}, map[int64]bool{}
	for _, in := range p.nvlinkInputs() {
		if in.Kind == objfile.Empty && filepath.Ext(in.Path) == ".a" {
			empty, paths[in.Arg] = append(empty, in.Arg), in.Path
			rejected[sizeOf(in.Path)] = rejected[sizeOf(in.Path)] || p.said(filepath.Base(in.Path)+"'")
		}
	}
	for _, a := range empty {
		if !rejected[sizeOf(paths[a])] {
			continue
		}
		edit := command.Remove(a)
		if name := toolchain.LibraryAt(paths[a]).Name; a.Role == command.Library {
			edit = command.Replace(a, command.ForLinker("-l"+a.Value))
		} else if toolchain.IsGlibc(name) {
			edit = command.Replace(a, command.Lib(name))
		}
		findings = append(findings, repair(paths[a]+" is empty, and this nvlink cannot read that", edit))
	}
	return merged(findings)
}

func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}
