package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/engine"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
)

// MaxText is how much of the end of a build's output FromText reads. These errors end a build.
const MaxText = 256 << 10

// symptom is an error that a build tool prints.
type symptom struct {
	marks   []string // the text holds one of these
	pattern string   // and matches this, whose groups explain gets
	explain func(b *Build, groups []string) *engine.Finding
}

var symptoms = []symptom{
	{[]string{"No module named 'torch'"}, `Getting requirements to build|pip-build-env-`,
		func(b *Build, _ []string) *engine.Finding { return b.buildIsolation(lacksTorch) }},
	// PyTorch 2.10 prints its format, and then the values.
	{[]string{"mismatches the version that was used"}, `\(([\d.]+)\) mismatches[^(]*\(([\d.]+)\)|versions\.', '([\d.]+)', '([\d.]+)'`,
		func(b *Build, g []string) *engine.Finding {
			return b.otherMajor(&Torch{Dir: b.anyTorch().Dir, CUDA: dotted.Parse(g[2] + g[4])}, dotted.Parse(g[1]+g[3]))
		}},
	{[]string{"CUDA_HOME environment variable is not set"}, ``,
		func(b *Build, _ []string) *engine.Finding {
			torch := b.anyTorch()
			if torch.Dir != "" && !torch.CUDA.IsKnown() {
				return b.torchToolkit(torch)
			}
			return b.torchLacksNvcc(torch, "")
		}},
	{[]string{"nvcc not found at '", "/bin/nvcc'"}, `(?:nvcc not found at|No such file or directory:) '(.*?/bin/nvcc)'`,
		func(b *Build, g []string) *engine.Finding { return b.torchLacksNvcc(b.anyTorch(), g[1]) }},
	{[]string{"IndexError: list index out of range"}, `in _get_cuda_arch_flags|arch_list\[-1\]`,
		func(b *Build, _ []string) *engine.Finding { return b.seesNoGPU(b.anyTorch()) }},
	{[]string{"Unknown CUDA arch ("}, `Error: Unknown CUDA arch \((.*)\) or`,
		func(b *Build, g []string) *engine.Finding { return b.unknownArch(b.anyTorch(), g[1]) }},
	{[]string{
		"No CMAKE_CUDA_COMPILER could be found", "Failed to find nvcc", "Could not find nvcc", "Could not find `nvcc`",
		"Specify CUDA_TOOLKIT_ROOT_DIR", "environment variable CUDACXX", "The CMAKE_CUDA_COMPILER:",
	}, `CMake Error|No CMAKE_CUDA_COMPILER`,
		func(b *Build, _ []string) *engine.Finding {
			return b.cmakeLacksNvcc(folderAfter("-S", ".", b.words), nil)
		}},
	{[]string{"CUDA::"}, `(?s)CMake Error at (\S+:\d+) .{0,200}?(?:links to|contains:).{0,120}?CUDA::(\w+)`,
		func(b *Build, g []string) *engine.Finding { return b.absentTarget(g[1], g[2]) }},
	{[]string{"nvcc: No such file", "nvcc: not found", "nvcc: command not found", "nvcc: Command not found"},
		`(\S*nvcc): (?:No such file|.*not found).*\n(?:.*\n){0,3}.*(?:Error 127|build stopped)`,
		func(b *Build, g []string) *engine.Finding {
			return cmp.Or(b.absentNvcc(folderAfter("-C", ".", b.words), g[1]), b.NvccOffPath("the build, which runs "+g[1]+","))
		}},
}

// anyTorch returns the installed PyTorch, or one of which nothing is known: a log may be from another machine.
func (b *Build) anyTorch() *Torch { return cmp.Or(b.Torch(), &Torch{}) }

// FromText returns the causes that a build's output shows. words is the command, or nil for a saved log.
func FromText(text string, words []string, env process.Environment) (findings []engine.Finding) {
	text = quote.StripColour(text[max(0, len(text)-MaxText):])
	b := New(words, env)
	for _, s := range symptoms {
		i := slices.IndexFunc(s.marks, func(mark string) bool { return strings.Contains(text, mark) })
		if i < 0 {
			continue
		}
		if groups := regexp.MustCompile(s.pattern).FindStringSubmatch(text); groups != nil {
			found := s.explain(b, groups)
			found.Subject = strings.TrimSpace(capture(`(.*`+regexp.QuoteMeta(s.marks[i])+`.*)`, text))
			findings = append(findings, *found)
		}
	}
	return findings
}
