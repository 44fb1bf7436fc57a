package rewrite

import (
	"fmt"
	"strings"

	"github.com/linkshim/linkshim/internal/objfile"
)

var deviceFunction = Rule{
	Name: "device-function",
	Summary: "Explains a device function or variable that nvlink cannot reach (it is in a shared library, was compiled without -dc, " +
		"or exists for another architecture only) or finds twice.",
	Symptoms: []string{"nvlink error   : Undefined reference to '_Z5twicei'", "nvlink error   : Multiple definition of '_Z5twicei'", "ptxas fatal   : Unresolved extern function"},
	CMake:    "keep shared device code in static libraries, with CUDA_SEPARABLE_COMPILATION ON and the same CUDA_ARCHITECTURES",
	Make:     "compile every file that shares device code with -dc and the same architectures, and link objects or archives",
	looks:    AfterFailure,
	scope:    nvccStep,
	check:    checkDeviceFunction,
}

func checkDeviceFunction(p *pass) (findings []Finding) {
	few := func(phrase string) []string {
		symbols := p.quotedAfter(phrase)
		return symbols[:min(len(symbols), 5)]
	}
	for _, symbol := range few("Unresolved extern function") {
		findings = append(findings, Finding{
			Why: fmt.Sprintf("a kernel calls %s, which is not defined in its file, and this compile makes no relocatable device code", demangled(symbol)),
			Fix: "compile this file and the one that defines it with -dc (or -rdc=true)",
		})
	}
	for _, symbol := range few("Multiple definition of") {
		_, where, _ := strings.Cut(p.messages, "Multiple definition of '"+symbol+"' ")
		where, _, _ = strings.Cut(where, "\n")
		findings = append(findings, Finding{
			Why: fmt.Sprintf("the device code defines %s twice: %s", demangled(symbol), strings.TrimSpace(where)),
			Fix: "if it comes from a header, make it inline or static; nvlink reads every member of an archive, used or not",
		})
	}
	for _, symbol := range few("Undefined reference to") {
		if f := p.unreachable(symbol); f != nil {
			findings = append(findings, *f)
		}
	}
	return findings
}

// unreachable says why nvlink misses a definition. nvcc leaves a host symbol for each device
// function and variable, which shows where that is.
func (p *pass) unreachable(symbol string) *Finding {
	name := demangled(symbol)
	for _, o := range p.deviceObjects(p.link().Named()) {
		if !o.DefinesAny(func(defined string) bool { return defined == symbol }) {
			continue
		}
		switch archs, _ := architectures(o); {
		case o.Kind == objfile.Shared:
			return &Finding{
				Why: fmt.Sprintf("the device code of %s is in the shared library %s, and nvlink reads only objects and archives", name, o.Name),
				Fix: "link its objects or a static library of them, or define it in a header",
			}
		case !o.NeedsDeviceLink:
			return &Finding{
				Why: fmt.Sprintf("%s defines %s but was compiled without -dc, so its device code is not relocatable", o.Name, name),
				Fix: "compile it with -dc (or -rdc=true)",
			}
		default:
			return &Finding{
				Why: fmt.Sprintf("%s has %s for sm_%s only, and nvlink found no device code of it for this link's architectures", o.Name, name, strings.Join(archs, " and sm_")),
				Fix: "compile all objects, and link, with the same -arch or -gencode options; and declare it __device__ where it is defined",
			}
		}
	}
	return nil
}
