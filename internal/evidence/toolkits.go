package evidence

import (
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// NvccToolkit returns the toolkit of the command's tool, or nil if that is not nvcc.
func (e *Command) NvccToolkit() *toolchain.Toolkit {
	if !e.IsNvcc() {
		return nil
	}
	return e.nvccToolkit.get(func() *toolchain.Toolkit {
		return e.ToolkitOfNvcc(e.Line.Tool().Path, toolchain.HostTarget())
	})
}

func (e *Command) NvccName() string {
	if toolkit := e.NvccToolkit(); toolkit != nil && toolkit.Version.IsKnown() {
		return "CUDA " + toolkit.Version.String()
	}
	return "this nvcc"
}

// OwnToolkits returns the toolkits that the link itself points to, the strongest pointer first.
func (e *Command) OwnToolkits() []*toolchain.Toolkit {
	return e.ownToolkits.get(func() []*toolchain.Toolkit {
		target := e.Link().Target
		if e.Settings.Toolkit != "" {
			return e.InstalledToolkits(target)
		}
		toolkits := toolchain.Add(nil, e.NvccToolkit(), toolchain.Source{Kind: toolchain.ThisNvcc})
		for _, dir := range e.ownFolders() {
			toolkits = toolchain.Add(toolkits, toolchain.ToolkitNear(dir, target), toolchain.Source{Kind: toolchain.OwnFolders})
		}
		return toolkits
	})
}

// ownFolders returns the folders by which the link may point to a toolkit. One of the system's
// counts only if the link takes a CUDA library from there.
func (e *Command) ownFolders() []string {
	var ofLibraries []string
	for _, in := range e.Link().Named() {
		if in.Path != "" && in.IsCUDA() && !toolchain.IsDriver(in.Name()) {
			ofLibraries = append(ofLibraries, filepath.Dir(in.Path))
		}
	}
	others := slices.Clone(e.Link().UserDirs)
	if include := e.NamedCUDAIncludeDir(); include != "" {
		others = append(others, filepath.Join(include, "..", "lib"))
	}
	for _, d := range e.Dependencies() {
		if d.Library != nil && d.Name() == toolchain.Runtime {
			others = append(others, filepath.Dir(d.Library.Path))
		}
	}
	others = lists.Without(others, func(dir string) bool { return IsSystemPath(filepath.Clean(dir)) })
	return lists.Distinct(append(ofLibraries, others...))
}

// AllToolkits returns the link's own toolkits, and then the machine's.
func (e *Command) AllToolkits() []*toolchain.Toolkit {
	if e.Settings.Toolkit != "" {
		return e.OwnToolkits()
	}
	installed := e.installed.get(func() []*toolchain.Toolkit { return e.InstalledToolkits(e.Link().Target) })
	return slices.Concat(e.OwnToolkits(), installed)
}
