package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var stubRunPath = Rule{
	Name:     "stub-run-path",
	Summary:  "Notes a run path that leads to a stub under the driver's own name, which hides the real driver on a machine with a GPU.",
	Symptoms: []string{"CUDA driver is a stub library (when the program runs)"},
	Cost:     "the program no longer starts on a machine without a driver",
	CMake:    "remove libcuda.so.1 from the stubs folder, or keep that folder out of BUILD_RPATH and INSTALL_RPATH",
	Make:     "give the stubs folder to -L or -rpath-link, never to -rpath",
	looks:    AfterSuccess,
	scope:    anyLink,
	check:    checkStubRunPath,
}

func checkStubRunPath(p *pass) (findings []Finding) {
	for _, a := range p.cmd.With(command.RunPath) {
		dirs := filepath.SplitList(a.Value)
		var stub string
		kept := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
			path := toolchain.ExpandOrigin([]string{dir}, p.cmd.Output())[0] + "/libcuda.so.1"
			if dir == "" || !toolchain.IsStub(p.files, path) {
				return false
			}
			stub = path
			return true
		})
		if stub == "" {
			continue
		}
		f := Finding{
			Why:     fmt.Sprintf("the run path leads to %s, a stub that will hide the real driver on a machine with a GPU", stub),
			Fix:     "take that folder out of the run path",
			Suspect: true,
		}
		switch {
		case strings.HasSuffix(a.Value, ":"): // CMake's padding: its install step needs this exact text
		case len(kept) == 0:
			f.edits = []command.Edit{command.Remove(a)}
		default:
			f.edits = []command.Edit{command.Replace(a, command.ForLinker("-rpath", strings.Join(kept, ":")))}
		}
		findings = append(findings, f)
	}
	return findings
}
