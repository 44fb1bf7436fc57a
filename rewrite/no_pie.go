package rewrite

import "github.com/linkshim/linkshim/command"

var noPIE = Rule{
	Name: "no-pie",
	Summary: "Offers -no-pie for a program that holds prebuilt position-dependent code. " +
		"It is applied at once where it replaces -static, which meant the same.",
	Symptoms: []string{"relocation R_X86_64_32 against `.rodata' can not be used when making a PIE object; recompile with -fPIE"},
	Cost:     "the program's own code is no longer placed at a random address",
	CMake:    "get a position-independent build of the library, or target_link_options(app PRIVATE -no-pie)",
	Make:     "get a position-independent build of the library, or add -no-pie to LDFLAGS",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkNoPIE,
}

func checkNoPIE(p *pass) []Finding {
	if p.isShared() {
		return nil
	}
	_, stuck := p.misplaced()
	if len(stuck) == 0 {
		return nil
	}
	f := Finding{
		Why:  andOthers(stuck) + " holds position-dependent code, and the compiler makes position-independent programs",
		Fix:  "compile it with -Xcompiler -fPIE, or link with -no-pie",
		free: p.knows(wasStatic) && p.cmd.Option(command.GCC, "-pie") == nil,
	}
	// At ld, -no-pie would also take other start files.
	if p.cmd.Tool.Grammar != command.LD {
		f.edits = append(f.edits, command.RemoveAll(p.cmd.Options(command.GCC, "-pie"))...)
		f.edits = append(f.edits, command.Append(command.ForCompiler("-no-pie")))
	}
	return one(f)
}
