package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/linkshim/linkshim/internal/link"
)

var stringABI = Rule{
	Name:     "string-abi",
	Summary:  "Explains a function that is defined with one std::string ABI and called with the other.",
	Symptoms: []string{"undefined reference to `run(std::string const&)'", "undefined reference to `run(std::__cxx11::basic_string<char, ...> const&)'"},
	CMake:    "add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=N), with the prebuilt library's N",
	Make:     "give every compile, nvcc's too, the same -D_GLIBCXX_USE_CXX11_ABI=N",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkStringABI,
}

const maxSymbolsExplained = 20

func checkStringABI(p *pass) []Finding {
	references := slices.DeleteFunc(p.required(), func(ref link.Reference) bool { return !strings.HasPrefix(ref.Name, "_Z") })
	for _, ref := range references[:min(len(references), maxSymbolsExplained)] {
		// Demangling is slow, so only symbols that hold the function's own name get that far.
		name := demangle.Filter(ref.Name, demangle.NoParams, demangle.NoTemplateParams, demangle.MaxLength(12))
		name = strings.TrimPrefix(strings.TrimSuffix(name[strings.LastIndex(name, "::")+1:], "[abi:cxx11]"), ":")
		neutral := withoutStringABI(ref.Name)
		for _, in := range p.link().Named() {
			for symbol := range p.files.Definitions(in.Path) {
				if isNewABI(symbol) == isNewABI(ref.Name) || !strings.HasPrefix(name, "operator") && !strings.Contains(symbol, strings.TrimPrefix(name, "~")) || withoutStringABI(symbol) != neutral {
					continue
				}
				value := map[bool]int{true: 1}
				return one(Finding{
					Why: fmt.Sprintf("%s calls %s with _GLIBCXX_USE_CXX11_ABI=%d, and %s defines it with the other std::string ABI", ref.From.Name, name, value[isNewABI(ref.Name)], in.Path),
					Fix: fmt.Sprintf("compile %s with -D_GLIBCXX_USE_CXX11_ABI=%d, or both with any one value", ref.From.Name, value[isNewABI(symbol)]),
				})
			}
		}
	}
	return nil
}

func isNewABI(symbol string) bool { return strings.Contains(symbol, "cxx11") }

func withoutStringABI(symbol string) string {
	name := strings.NewReplacer("__cxx11::", "", "[abi:cxx11]", "", " ", "").Replace(demangled(symbol))
	return strings.ReplaceAll(name, "std::basic_string<char,std::char_traits<char>,std::allocator<char>>", "std::string")
}
