package evidence

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// The toolkits that this machine has.

// InstalledToolkits returns the toolkit that the user forces; or else those that the environment
// names, and then those in the usual places.
func (m *Machine) InstalledToolkits(target toolchain.Target) []*toolchain.Toolkit {
	if root := m.Settings.Toolkit; root != "" {
		return toolchain.Add(nil, toolchain.Named(root, target), toolchain.Source{Kind: toolchain.Forced})
	}
	toolkits := toolchain.Available(m.Getenv, target)
	if nvcc := fspath.FirstOnPath("nvcc", m.Getenv("PATH")); nvcc != "" && m.Files.Header(nvcc).Kind == objfile.Text {
		toolkits = toolchain.Add(toolkits, m.ToolkitOfNvcc(nvcc, target), toolchain.Source{Kind: toolchain.NvccOnPath})
		isUnnamed := func(t *toolchain.Toolkit) bool { return t.Source.Kind == toolchain.UsualPlace }
		toolkits = append(lists.Without(toolkits, isUnnamed), lists.Filter(toolkits, isUnnamed)...)
	}
	return toolkits
}

// ToolkitOfNvcc returns the toolkit that an nvcc belongs to, or nil. A wrapper is asked where it leads.
func (m *Machine) ToolkitOfNvcc(nvcc string, target toolchain.Target) *toolchain.Toolkit {
	if toolkit := toolchain.ToolkitOfNvcc(nvcc, target); toolkit != nil {
		return toolkit
	}
	toolkit := toolchain.ToolkitOfNvcc(filepath.Join(m.NvccSetting(nvcc, "_HERE_"), "nvcc"), target)
	if toolkit == nil || !filepath.IsAbs(toolkit.Root) {
		return nil
	}
	toolkit.Nvcc = nvcc
	return toolkit
}

// NvccSetting returns the value that a variable of nvcc's profile ends up with.
func (m *Machine) NvccSetting(nvcc, name string) (value string) {
	for line := range strings.Lines(m.Ask(nvcc, "--dryrun", "-nodlink", "input.o")) {
		if rest, found := strings.CutPrefix(line, "#$ "+name+"="); found {
			value = strings.TrimSpace(rest)
		}
	}
	return value
}

// KnownToolkits returns every toolkit that advice may name. Besides the installed ones, that
// is those of the user's conda environments, which no repair takes by itself.
func (m *Machine) KnownToolkits() []*toolchain.Toolkit {
	toolkits := m.InstalledToolkits(toolchain.HostTarget())
	for _, root := range toolchain.CondaEnvironments(m.Getenv) {
		toolkits = toolchain.Add(toolkits, toolchain.ToolkitAt(root, toolchain.HostTarget()), toolchain.Source{Kind: toolchain.UsualPlace})
	}
	return toolkits
}

// ArchsOf asks an nvcc for the architectures that it builds for, lowest first.
func (m *Machine) ArchsOf(nvcc string) []gpu.Arch {
	// Only the help has the forms with a suffix, and it has others in its examples.
	_, rest, _ := strings.Cut(m.Ask(nvcc, "--help"), "\n--gpu-architecture")
	_, rest, _ = strings.Cut(rest, "Allowed values for this option:")
	list, _, _ := strings.Cut(rest, "\n\n")
	return lists.SortedDistinct(gpu.ArchsIn(list), gpu.Arch.Compare)
}

// ToolkitThatBuildsFor returns a toolkit on this machine whose nvcc has the architecture, or nil.
func (m *Machine) ToolkitThatBuildsFor(arch gpu.Arch) *toolchain.Toolkit {
	return lists.First(m.KnownToolkits(), func(t *toolchain.Toolkit) bool {
		return t.Nvcc != "" && !fspath.OthersCanWrite(t.Nvcc, fspath.SelfAndRoot) && slices.Contains(m.ArchsOf(t.Nvcc), arch)
	})
}

// IsRealDriver reports whether a file is a GPU driver, and not NVIDIA's stub of one.
func (m *Machine) IsRealDriver(path string) bool {
	return m.Exports(path, "cuInit") && !toolchain.IsStub(m.Files, path)
}
