// Package diagnose finds why a build fails outside any compiler: in Python, CMake or make.
// Only cmd/linkshim may import it, since the shims must not pay for regexp.
//
// Each cause is explained by one function. It is reached from the build's output (symptoms.go), from
// how far the build got (AfterRun), or from the set-up alone (Setup).
package diagnose

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/settings"
	"github.com/linkshim/linkshim/internal/toolchain"
	"github.com/linkshim/linkshim/internal/work"
	"github.com/linkshim/linkshim/rewrite"
)

// Build is what is known of a build. Before it starts, or for a saved log, that is only the environment.
type Build struct {
	Machine *evidence.Machine

	env     process.Environment
	dir     string // the project's folder
	words   []string
	calls   []report.Call
	started time.Time
}

// New returns the build that a command makes. words is nil if the command is not known.
func New(words []string, env process.Environment) *Build {
	b := &Build{dir: ".", words: words, env: activate.ForTool(activate.Deactivated(env))}
	chosen, _ := settings.Load(env.Get)
	b.Machine = evidence.NewMachine(work.Standalone(b.env), b.env.Get, evidence.Settings{Toolkit: chosen.Toolkit})
	return b
}

func cause(name, fix, format string, args ...any) *engine.Finding {
	return &engine.Finding{Rule: name, Why: fmt.Sprintf(format, args...), Fix: fix}
}

// AfterRun is what linkshim run says of a command that has failed, if no finding explains it.
func AfterRun(words []string, env process.Environment, run *report.Run) string {
	b := New(words, env)
	const fileClockLag = 10 * time.Millisecond
	b.calls, b.started = run.Calls(), run.Time.Add(-fileClockLag)
	if !b.isBuildTool() && len(b.calls) == 0 {
		return ""
	}
	if found := b.failure(); found != nil {
		return report.Line("the build failed") + report.Advice([]engine.Finding{*found})
	}
	isCUDAStep := func(c report.Call) bool { return (c.HasCUDA && !c.IsQuery) || c.TorchDir != "" }
	if !b.isBuildTool() && !slices.ContainsFunc(b.calls, isCUDAStep) {
		return ""
	}
	return report.Line("the build failed, and linkshim knows no cause; linkshim explain -- COMMAND also reads its output")
}

func (b *Build) failure() *engine.Finding {
	switch {
	case slices.ContainsFunc(b.calls, func(c report.Call) bool { return c.Killed }): // it printed nothing for the rule to see
		killed, _ := rewrite.Lookup("killed-compiler")
		return cause(killed.Name, killed.Fix, "the system killed a compiler or a linker, most likely for lack of memory")
	case slices.ContainsFunc(b.calls, func(c report.Call) bool { return c.Failed }): // the set-up was good enough to get there
		return nil
	}
	return cmp.Or(b.torchFailure(), b.cmakeFailure(), b.makeFailure())
}

func (b *Build) isBuildTool() bool {
	const tools = `^(g?make|ninja|cmake|meson|configure|bazel|scons|xmake|nvcc|(cargo|go) (build|install))( |$)`
	const python = `^(uv|pip|python)\S* (.* )?(install|wheel|build|sync|\S*setup\.py)( |$)`
	line := strings.Join(append([]string{filepath.Base(b.words[0])}, b.words[1:]...), " ")
	return matches(tools+"|"+python, line)
}

// Setup returns what would stop a build: of the project in dir, if that is not "", and of an extension of torch, if that is not nil.
func (b *Build) Setup(dir string, torch *Torch) (found []*engine.Finding) {
	if torch != nil && torch.CUDA.IsKnown() {
		found = append(found, b.torchToolkit(torch), b.torchArchList(torch))
	}
	if dir != "" {
		b.dir = dir
		found = append(found, b.makeDryRun(dir, nil, 0), b.findAbsentTarget(dir, nil), b.absentInCMake(dir, nil, toolkitVariables...))
	}
	return lists.Without(found, func(f *engine.Finding) bool { return f == nil })
}

// toolkitFor returns an installed toolkit that can compile, of that release or at least its major, or nil.
// An unknown release fits any.
func (b *Build) toolkitFor(release dotted.Version) *toolchain.Toolkit {
	fitting := lists.Filter(b.Machine.KnownToolkits(), func(t *toolchain.Toolkit) bool {
		return t.Nvcc != "" && t.IncludeDir() != "" && (!release.IsKnown() || t.Version.Major() == release.Major())
	})
	exact := lists.First(fitting, func(t *toolchain.Toolkit) bool { return slices.Equal(t.Version, release) })
	return cmp.Or(append([]*toolchain.Toolkit{exact}, fitting...)...)
}

const installToolkit = "conda install -c conda-forge cuda-toolkit  # or install NVIDIA's toolkit, and put its bin folder on PATH"

// NvccOffPath explains that a program finds no nvcc.
func (b *Build) NvccOffPath(program string) *engine.Finding {
	t := b.toolkitFor(nil)
	if t == nil {
		return cause("no-nvcc", installToolkit, "%s finds no nvcc, and no whole toolkit is installed", program)
	}
	fix := "export PATH=" + quote.Words(filepath.Dir(t.Nvcc)) + `:"$PATH"`
	return cause("no-nvcc", fix, "%s finds no nvcc, although there is %s", program, t)
}

func (b *Build) releaseOf(nvcc string) dotted.Version {
	return toolchain.ReleaseIn(b.Machine.Ask(nvcc, "--version"))
}

func read(path ...string) string { return fspath.Text(filepath.Join(path...)) }

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// capture returns the first group of the first match, or "".
func capture(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
