package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/link"
)

var templateKernel = Rule{
	Name:     "template-kernel",
	Summary:  "Explains a template kernel that is launched from another file than its definition, which CUDA 13 no longer links by default.",
	Symptoms: []string{"undefined reference to `void fill<int>(int*)'", "hidden symbol `_Z4fillIiEvPT_' isn't defined"},
	CMake:    "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-static-global-template-stub=false>)",
	Make:     "add -static-global-template-stub=false to nvcc's flags",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkTemplateKernel,
}

func checkTemplateKernel(p *pass) []Finding {
	references := slices.DeleteFunc(p.required(), func(ref link.Reference) bool {
		name := demangled(ref.Name)
		return !strings.HasPrefix(name, "void ") || !strings.Contains(name, ">(")
	})
	if len(references) == 0 {
		return nil
	}
	// The kernel's stub is there, but as a local symbol. An archive's member is then not even taken.
	for _, o := range p.deviceObjects(p.link().Named()) {
		var kernel link.Reference
		if o.DefinesAny(func(name string) bool {
			at := slices.IndexFunc(references, func(ref link.Reference) bool { return ref.Name == name })
			if at >= 0 {
				kernel = references[at]
			}
			return at >= 0
		}) && !o.Exports(kernel.Name) {
			return one(Finding{
				Why: fmt.Sprintf("%s launches the template kernel %s, and nvcc made its launch stub local to %s", kernel.From.Name, demangled(kernel.Name), o.Name),
				Fix: "compile both files with -static-global-template-stub=false, or define the kernel in a header that both include",
			})
		}
	}
	return nil
}
