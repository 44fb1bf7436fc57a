// Package evidence gathers what is known of a command or a file. Each fact is gathered on first
// use, and once. This is all that rules share.
//
// Machine knows of no command, so it also serves a file that was built long ago. Command adds
// what one command line, its messages and its output show.
package evidence

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/compiles"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Host does whatever takes a process or a private file.
type Host interface {
	// Ask runs a tool that only prints, and returns all that it printed.
	Ask(argv ...string) string
	// AskAboutGPUs is Ask for a slow question whose answer holds until the machine's GPUs change.
	AskAboutGPUs(argv ...string) string
	// Record returns how an object was compiled, or nil.
	Record(object objfile.Location) *compiles.Record
	// ScratchDir is a private folder for what repairs make.
	ScratchDir() string
}

// Settings is the user's choices that rules obey.
type Settings struct {
	Toolkit   string   // the root of the toolkit to use, over any other evidence
	LinkFlags []string // for every CUDA link, in gcc's syntax
}

// Machine is the files, tools and environment around a command or a file.
type Machine struct {
	Files    *objfile.Cache
	Getenv   func(string) string
	Settings Settings
	// InProbe is set if the command is a configure test, whose program the build may run at once.
	InProbe bool

	host           Host
	answers        map[string]string
	headerVersions map[string]dotted.Version
	releases       map[*objfile.Object]objfile.Release
	scratchFiles   int
	gpus           lazy[[]GPU]
	packageFolders map[string][]PackageFolder
	loaderCache    lazy[map[string][]string]
}

// NewMachine returns a machine of which nothing has been read yet.
func NewMachine(host Host, getenv func(string) string, settings Settings) *Machine {
	return &Machine{
		Files: objfile.NewCache(), Getenv: getenv, Settings: settings, host: host,
		answers: map[string]string{}, packageFolders: map[string][]PackageFolder{},
		headerVersions: map[string]dotted.Version{}, releases: map[*objfile.Object]objfile.Release{},
	}
}

// Ask puts a question to a tool, once.
func (m *Machine) Ask(argv ...string) string {
	key := strings.Join(argv, "\x00")
	if _, known := m.answers[key]; !known {
		m.answers[key] = m.host.Ask(argv...)
	}
	return m.answers[key]
}

// WasGivenHeaders reports whether linkshim chose the CUDA headers that an object was compiled with.
func (m *Machine) WasGivenHeaders(o *objfile.Object) bool {
	record := m.host.Record(o.Location)
	return record != nil && record.GivenHeaders
}

// ScratchPath names a new private file. The name must be ours: a user's could mean something to
// nvcc's shell.
func (m *Machine) ScratchPath(name string) string {
	m.scratchFiles++
	return filepath.Join(m.host.ScratchDir(), strconv.Itoa(m.scratchFiles), name)
}

// InstalledToolkits returns the toolkit that the user forces; or else those that the environment
// names, and then those in the usual places.
func (m *Machine) InstalledToolkits(target toolchain.Target) []*toolchain.Toolkit {
	if root := m.Settings.Toolkit; root != "" {
		return toolchain.Add(nil, toolchain.Named(root, target), toolchain.Source{Kind: toolchain.Forced})
	}
	toolkits := toolchain.Available(m.Getenv, target)
	if nvcc := fspath.FirstOnPath("nvcc", m.Getenv("PATH")); nvcc != "" && m.isScript(nvcc) {
		toolkits = toolchain.Add(toolkits, m.ToolkitOfNvcc(nvcc, target), toolchain.Source{Kind: toolchain.NvccOnPath})
		isUnnamed := func(t *toolchain.Toolkit) bool { return t.Source.Kind == toolchain.UsualPlace }
		toolkits = append(lists.Without(toolkits, isUnnamed), lists.Filter(toolkits, isUnnamed)...)
	}
	return toolkits
}

func (m *Machine) isScript(path string) bool { return m.Files.Header(path).Kind == objfile.Text }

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

// ToolkitsToSuggest returns every toolkit that advice may name. Besides the installed ones, that
// is those of the user's conda environments, which no repair takes by itself.
func (m *Machine) ToolkitsToSuggest() []*toolchain.Toolkit {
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
	return slices.SortedFunc(slices.Values(lists.Distinct(gpu.ArchsIn(list))), gpu.Arch.Compare)
}

// ToolkitThatStillHas returns the end of a sentence of advice, which names a toolkit from before a removal.
func (m *Machine) ToolkitThatStillHas(r toolchain.Removal) string {
	if r.Kind == toolchain.Header && r.Since().Major() < 13 { // the samples were no part of every toolkit
		return ""
	}
	suffix := ""
	if r.Kind == toolchain.Unsynced {
		suffix = ", with -gencode arch=compute_60,code=compute_60"
	}
	older := lists.Filter(m.ToolkitsToSuggest(), func(t *toolchain.Toolkit) bool { return t.IncludeDir() != "" && t.Version.Before(r.Since()) })
	if len(older) == 0 {
		return fmt.Sprintf("; or install a CUDA from before %s%s", r.Release, suffix)
	}
	newest := slices.MaxFunc(older, func(a, b *toolchain.Toolkit) int { return slices.Compare(a.Version, b.Version) })
	return fmt.Sprintf("; or build with %s%s", newest, suffix)
}

// ToolkitThatBuildsFor returns a toolkit on this machine whose nvcc has the architecture, or nil.
func (m *Machine) ToolkitThatBuildsFor(arch gpu.Arch) *toolchain.Toolkit {
	toolkit, _ := lists.Find(m.ToolkitsToSuggest(), func(t *toolchain.Toolkit) bool {
		return t.Nvcc != "" && !fspath.OthersCanWrite(t.Nvcc, fspath.SelfAndRoot) && slices.Contains(m.ArchsOf(t.Nvcc), arch)
	})
	return toolkit
}

// Exports reports whether a library, shared or static, defines the symbol.
func (m *Machine) Exports(path, symbol string) bool {
	switch kind := m.Files.Header(path).Kind; {
	case kind == objfile.Shared:
		o := m.Files.Object(path)
		return o != nil && o.Exports(symbol)
	case kind.IsArchive():
		archive := m.Files.Archive(path)
		return archive != nil && archive.Exports(symbol)
	}
	return false
}

// CommonSymbol returns a symbol that two libraries both define, or "".
func (m *Machine) CommonSymbol(path, other string) string {
	for symbol := range m.Files.Definitions(path) {
		isLinkers := slices.Contains([]string{"_init", "_fini", "_end", "_edata", "__bss_start"}, symbol)
		if !isLinkers && m.Exports(other, symbol) {
			return symbol
		}
	}
	return ""
}

// ObjectsIn returns an ELF file, or all members of an archive.
func (m *Machine) ObjectsIn(path string) []*objfile.Object {
	if m.Files.Header(path).Kind.IsArchive() {
		members, _ := m.Files.Members(path)
		return members
	}
	if o := m.Files.Object(path); o != nil {
		return []*objfile.Object{o}
	}
	return nil
}

// Exporter returns the library that defines a symbol, in the preferred form if there are two.
func (m *Machine) Exporter(libraries []toolchain.Library, symbol string, preferStatic bool) *toolchain.Library {
	name := strings.ToLower(strings.TrimLeft(symbol, "_"))
	rank := func(l toolchain.Library) (rank int) {
		if l.Static != preferStatic {
			rank += 2
		}
		// This only saves reading: cublasCreate is looked up in libcublas first.
		if family := strings.ToLower(l.Name); !strings.HasPrefix(name, family[:min(4, len(family))]) {
			rank++
		}
		return rank
	}
	ordered := slices.Clone(libraries)
	slices.SortStableFunc(ordered, func(a, b toolchain.Library) int { return rank(a) - rank(b) })
	for i := range ordered {
		if m.Exports(ordered[i].Path, symbol) {
			return &ordered[i]
		}
	}
	return nil
}

// Obstacle is why the evidence allows no repair, and what the user can do about that.
type Obstacle struct{ Subject, Why, Fix string }

type lazy[T any] struct {
	value T
	known bool
}

func (l *lazy[T]) get(compute func() T) T {
	if !l.known {
		l.value, l.known = compute(), true
	}
	return l.value
}
