package sources

import (
	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
)

var NoPIE = rule.Rule{
	Name: "no-pie",
	Summary: "Offers -no-pie for a program that holds prebuilt position-dependent code. " +
		"It is applied at once where it replaces -static, which meant the same.",
	Symptoms: []string{"relocation R_X86_64_32 against `.rodata' can not be used when making a PIE object; recompile with -fPIE"},
	Cost:     "the program's own code is no longer placed at a random address",
	Fix:      "get a position-independent build of the library, or link with -no-pie (for nvcc, -Xcompiler -no-pie)",

	Stages: evidence.AfterFailure,
	Scope:  evidence.BrokenHostLink,
	Check:  checkNoPIE,
}

func checkNoPIE(e *evidence.Command) []rule.Finding {
	if e.IsShared() {
		return nil
	}
	_, prebuilt := repair.PositionDependent(e)
	if len(prebuilt) == 0 {
		return nil
	}
	option := "-no-pie"
	if e.IsNvcc() {
		option = "-Xcompiler -no-pie"
	}
	name, asksForPIE := prebuilt[0].Name, e.Cmd.Options(command.GCC, "-pie")
	f := rule.Advice(name,
		rule.AndOthers(name, len(prebuilt))+" holds position-dependent code, and the compiler makes position-independent programs",
		"compile it with -Xcompiler -fPIE, or link with "+option)
	f.NoCost = e.HasEffect(evidence.WasStatic) && len(asksForPIE) == 0
	// At ld, -no-pie would also take other start files.
	if !e.IsLinker() {
		f.Edits = append(command.RemoveAll(asksForPIE), command.Append(command.ForCompiler("-no-pie")))
	}
	return rule.One(f)
}
