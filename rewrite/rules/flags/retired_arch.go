package flags

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
)

// RetiredArch is the rule retired-arch.
var RetiredArch = rule.Rule{
	Name:     "retired-arch",
	Summary:  "Explains a GPU architecture that this toolkit has retired, with the corrected flags.",
	Symptoms: []string{"nvcc fatal   : Unsupported gpu architecture 'compute_70'"},
	Cost:     "the program no longer runs on those GPUs",
	CMake:    "remove it from CMAKE_CUDA_ARCHITECTURES",
	Make:     "remove its -gencode option",

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Check:  checkRetiredArch,
}

func checkRetiredArch(e *evidence.Command) []rule.Finding {
	numbersIn := func(text string) []int { return lists.Map(gpu.ArchsIn(text), func(a gpu.Arch) int { return a.Number }) }
	if !e.Messages.RejectArch() || len(e.ArchsOf(e.Line.Tool().Path)) == 0 {
		return nil
	}
	supported := []int{e.ArchsOf(e.Line.Tool().Path)[0].Number}
	isRetired := func(arch int) bool { return arch >= 10 && arch < supported[0] }
	// -code builds on -arch, so it cannot stay as it is if that goes.
	baseIsRetired := slices.ContainsFunc(numbersIn(e.Line.Value(command.Nvcc, "-arch")), isRetired)
	var retired []int
	var edits []command.Edit
	options, kept := e.Device.ArchOptions(), 0
	for _, a := range options {
		archs := lists.Distinct(numbersIn(a.Value()))
		if !slices.ContainsFunc(archs, isRetired) && (a.Name() != "-code" || !baseIsRetired) {
			continue
		}
		retired = append(retired, lists.Filter(archs, isRetired)...)
		// Machine code for a current GPU stays, made from its own virtual architecture.
		current := lists.Map(lists.Without(archs, isRetired), func(n int) command.Piece {
			return command.ForNvcc("-gencode", fmt.Sprintf("arch=compute_%d,code=sm_%d", n, n))
		})
		edits, kept = append(edits, command.Replace(a, current...)), kept+len(current)
	}
	if len(retired) == 0 {
		return nil
	}
	if len(edits) == len(options) && kept == 0 {
		edits = append(edits, command.Append(command.ForNvcc(fmt.Sprintf("-arch=sm_%d", supported[0]))))
	}
	oldest := slices.Min(retired)
	return rule.One(rule.Finding{
		Subject: strconv.Itoa(oldest),
		Why:     fmt.Sprintf("%s no longer builds for compute_%d; its oldest architecture is compute_%d", e.Toolkits.NvccName(), oldest, supported[0]),
		Fix:     fmt.Sprintf("use CUDA %d if you need those GPUs, or change the flags as shown", gpu.Arch{Number: oldest}.LastMajor()),
		Edits:   edits,
	})
}
