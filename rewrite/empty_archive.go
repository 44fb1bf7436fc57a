package rewrite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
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
	empty := slices.DeleteFunc(p.nvlinkInputs(), func(in *link.Input) bool { return in.Kind != objfile.Empty || filepath.Ext(in.Path) != ".a" })
	rejected := map[int64]bool{}
	for _, in := range empty {
		if p.said(filepath.Base(in.Path) + "'") {
			rejected[sizeOf(in.Path)] = true
		}
	}
	for _, in := range empty {
		if !rejected[sizeOf(in.Path)] {
			continue
		}
		edit := command.Remove(in.Arg)
		if in.Library != "" {
			edit = command.Replace(in.Arg, command.ForLinker("-l"+in.Library))
		} else if toolchain.IsGlibc(in.Name()) {
			edit = command.Replace(in.Arg, command.Lib(in.Name()))
		}
		findings = append(findings, repair(in.Path+" is empty, and this nvlink cannot read that", edit))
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
