package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/objfile"
)

var retiredArch = Rule{
	Name:     "retired-arch",
	Summary:  "Explains a GPU architecture that this toolkit has retired, with the corrected flags.",
	Symptoms: []string{"nvcc fatal   : Unsupported gpu architecture 'compute_70'"},
	Cost:     "the program no longer runs on those GPUs",
	CMake:    "remove it from CMAKE_CUDA_ARCHITECTURES",
	Make:     "remove its -gencode option",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkRetiredArch,
}

var archTooNew = Rule{
	Name:     "arch-too-new",
	Summary:  "Explains a GPU architecture that is newer than the toolkit, and names the first release that has it.",
	Symptoms: []string{"nvcc fatal   : Unsupported gpu architecture 'compute_120'"},
	CMake:    "use a newer toolkit, or list this one's newest architecture in CMAKE_CUDA_ARCHITECTURES",
	Make:     "use a newer toolkit, or build PTX for this one's newest architecture",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkArchTooNew,
}

// supportedArchs asks nvcc, if it has rejected an architecture.
func (p *pass) supportedArchs() (numbers []int) {
	if !p.said("Unsupported gpu architecture", "is not defined for option 'gpu-") {
		return nil
	}
	for word := range strings.FieldsSeq(p.ask(p.cmd.Tool.Path, "--list-gpu-arch")) {
		if strings.HasPrefix(word, "compute_") {
			numbers = append(numbers, objfile.ArchNumber(word))
		}
	}
	slices.Sort(numbers)
	return numbers
}

func (p *pass) archOptions() []*command.Arg {
	return p.cmd.Options(command.Nvcc, "-gencode", "-arch", "-code")
}

// archsIn returns the architectures that an option names, the virtual one first.
func archsIn(a *command.Arg) (numbers []int) {
	for word := range strings.FieldsFuncSeq(a.Value, func(r rune) bool { return !isIdentifier(r) }) {
		if strings.HasPrefix(word, "compute_") || strings.HasPrefix(word, "sm_") || strings.HasPrefix(word, "lto_") {
			numbers = append(numbers, objfile.ArchNumber(word))
		}
	}
	return numbers
}

func (p *pass) thisRelease() string {
	if toolkit := p.nvccToolkit(); toolkit != nil && toolkit.Version.Major > 0 {
		return "CUDA " + toolkit.Version.String()
	}
	return "this nvcc"
}

func checkRetiredArch(p *pass) []Finding {
	supported := p.supportedArchs()
	if len(supported) == 0 {
		return nil
	}
	var retired []int
	var edits []command.Edit
	options, kept := p.archOptions(), 0
	isRetired := func(a *command.Arg) bool { return len(archsIn(a)) > 0 && archsIn(a)[0] < supported[0] }
	for _, a := range options {
		old := slices.DeleteFunc(archsIn(a), func(n int) bool { return n >= supported[0] || n < 10 })
		// -code builds on -arch, so it cannot stay as it is if that goes.
		if len(old) == 0 && (a.Name() != "-code" || !slices.ContainsFunc(p.cmd.Options(command.Nvcc, "-arch"), isRetired)) {
			continue
		}
		retired = append(retired, old...)
		// Machine code for a current GPU stays, made from its own virtual architecture.
		var current []command.Piece
		for _, n := range distinct(archsIn(a)) {
			if n >= supported[0] {
				kept++
				current = append(current, command.ForNvcc("-gencode", fmt.Sprintf("arch=compute_%d,code=sm_%d", n, n)))
			}
		}
		edits = append(edits, command.Replace(a, current...))
	}
	if len(retired) == 0 {
		return nil
	}
	if len(edits) == len(options) && kept == 0 {
		edits = append(edits, command.Append(command.ForNvcc(fmt.Sprintf("-arch=sm_%d", supported[0]))))
	}
	oldest := slices.Min(retired)
	return one(Finding{
		Why:   fmt.Sprintf("%s no longer builds for compute_%d; its oldest architecture is compute_%d", p.thisRelease(), oldest, supported[0]),
		Fix:   fmt.Sprintf("use CUDA %d if you need those GPUs, or change the flags as shown", lastMajorFor(oldest)),
		edits: edits,
	})
}

func lastMajorFor(arch int) int {
	switch {
	case arch < 30:
		return 8
	case arch < 35:
		return 10
	case arch < 50:
		return 11
	}
	return 12
}

func checkArchTooNew(p *pass) []Finding {
	supported := p.supportedArchs()
	firstRelease := map[int]string{80: "11.0", 86: "11.1", 87: "11.4", 88: "13.0", 89: "11.8", 90: "11.8", 100: "12.8", 101: "12.8", 103: "12.9", 110: "13.0", 120: "12.8", 121: "12.9"}
	for _, a := range p.archOptions() {
		for _, n := range archsIn(a) {
			if len(supported) == 0 || n < supported[0] || slices.Contains(supported, n) {
				continue
			}
			older := slices.Max(slices.DeleteFunc(slices.Clone(supported), func(s int) bool { return s > n }))
			toolkit := "a newer toolkit"
			if release := firstRelease[n]; release != "" {
				toolkit = "CUDA " + release + ", the first to have it"
			}
			return one(Finding{
				Why: fmt.Sprintf("%s does not know compute_%d", p.thisRelease(), n),
				Fix: fmt.Sprintf("use %s; or build PTX that the driver compiles for newer GPUs, with -gencode arch=compute_%d,code=compute_%d", toolkit, older, older),
			})
		}
	}
	return nil
}
