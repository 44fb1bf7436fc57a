package sources

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

var FrameworkMismatch = rule.Rule{
	Name: "framework-mismatch",
	Summary: "Explains a module that was compiled for another build of its framework than the installed one: a function has other parameters or is gone, " +
		"or the framework was built without CUDA.",
	Symptoms: []string{"undefined symbol: _ZN3c104cuda9SetDeviceEi", "libtorch_cuda.so: cannot open shared object file: No such file or directory"},
	Fix:      "delete the old objects, and build against the installed framework",

	Stages:    evidence.OnFile | evidence.OnOutput,
	CheckFile: checkFrameworkMismatch,
}

const rebuild = "build it from clean against the installed framework (with pip: pip install --force-reinstall --no-deps --no-cache-dir --no-build-isolation " +
	"--no-binary :all: PACKAGE), or install the framework's release that it was built for"

func checkFrameworkMismatch(f *evidence.File) []rule.Finding {
	if findings := cpuOnlyFramework(f); len(findings) > 0 {
		return findings
	}
	// A function that exists with other parameters is the better proof, so it is looked for first.
	for _, explain := range []func(evidence.Unresolved, *objfile.Object) string{otherParameters, goneFromScope} {
		for _, u := range f.UnresolvedCXX() {
			for _, library := range lists.Without(f.Libraries(), func(o *objfile.Object) bool { return o == u.Of || o.Soname == "libstdc++.so.6" }) {
				if why := explain(u, library); why != "" && !library.Exports(u.Name) && !f.MayBeBorrowed(u.Name, library) {
					return rule.One(mismatch(f, u, why))
				}
			}
		}
	}
	return nil
}

func mismatch(f *evidence.File, u evidence.Unresolved, why string) rule.Finding {
	alike := f.UnresolvedCXXOf(u.Of)
	if len(alike) > 1 {
		why += fmt.Sprintf(" (%d of its C++ symbols are undefined)", len(alike))
	}
	if f.IsOutput {
		return rule.Note(u.Name, why+", so the import will fail", "delete the old objects and compile them against this framework's headers").For(evidence.SymbolNames(alike)...)
	}
	return rule.Advice(u.Name, why, rebuild).For(evidence.SymbolNames(alike)...)
}

func otherParameters(u evidence.Unresolved, library *objfile.Object) string {
	hint, name := evidence.NameInMangling(u.Name), evidence.FunctionName(u.Name)
	hint = strconv.Itoa(len(hint)) + hint
	// Another instance of a template is not another signature.
	isTemplate := strings.Contains(strings.SplitN(evidence.Demangled(u.Name), "(", 2)[0], "<")
	other, found := lists.Find(library.Definitions(), func(s objfile.Symbol) bool {
		return hint != "0" && !isTemplate && strings.Contains(s.Name, hint) && s.Name != u.Name && evidence.FunctionName(s.Name) == name
	})
	if !found {
		return ""
	}
	return fmt.Sprintf("%s needs %s, and %s has %s", u.Of.Name, evidence.Demangled(u.Name), library.Path, evidence.Demangled(other.Name))
}

func goneFromScope(u evidence.Unresolved, library *objfile.Object) string {
	scope := scopeOf(u.Name)
	inner := scope[strings.LastIndexByte(scope, ':')+1:]
	hint := strconv.Itoa(len(inner)) + inner
	// A weak definition is a copy of an inline function, which any user of the header may hold.
	definesScope := func(s objfile.Symbol) bool {
		return !s.Weak && strings.Contains(s.Name, hint) && scopeOf(s.Name) == scope
	}
	if scope == "" || strings.HasPrefix(scope, "std") || slices.ContainsFunc(u.Of.Definitions(), definesScope) || !slices.ContainsFunc(library.Definitions(), definesScope) {
		return ""
	}
	return fmt.Sprintf("%s needs %s, and %s, which holds %s, lacks it", u.Of.Name, evidence.Demangled(u.Name), library.Path, scope)
}

// scopeOf returns the namespace or class that a symbol is in.
func scopeOf(symbol string) string {
	name := evidence.FunctionName(symbol)
	name, _, _ = strings.Cut(name, "operator")
	name = name[strings.LastIndexByte(name, ' ')+1:] // as in "vtable for"
	return name[:max(0, strings.LastIndex(name, "::"))]
}

// cpuOnlyFramework knows a framework's GPU part by its name: libtorch_cuda.so belongs beside libtorch.so.
func cpuOnlyFramework(f *evidence.File) []rule.Finding {
	var parts []string
	var why string
	for _, d := range f.Missing() {
		stem, _, isGPUPart := strings.Cut(strings.Replace(d.Soname, "_gpu", "_cuda", 1), "_cuda")
		if !isGPUPart || f.IsOutput || len(f.Copies(d.Soname)) > 0 {
			continue
		}
		for _, cpuPart := range slices.Concat(f.Copies(stem+".so"), f.Copies(stem+"_cpu.so")) {
			parts = append(parts, d.Soname)
			why = cmp.Or(why, fmt.Sprintf("%s needs %s, and the framework in %s has no such part: it was built without CUDA", d.Of.Name, d.Soname, filepath.Dir(cpuPart)))
		}
	}
	if why == "" {
		return nil
	}
	return rule.One(rule.Advice(parts[0], why, "install the framework's CUDA build in place of its CPU build, or use a CPU build of this module").For(parts...))
}
