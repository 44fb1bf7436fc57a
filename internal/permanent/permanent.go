// Package permanent says how to make a command's repairs part of the project, in its build system's terms.
package permanent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

// Fix is one thing to do.
type Fix struct {
	In   report.BuildSystem `json:"in"`
	Text string             `json:"text"`
}

// Of returns the permanent fixes of a command's repairs: first the edit with the command's own flags,
// where flags are enough, and then what each rule advises.
func Of(e *report.Event) (fixes []Fix) {
	systems := []report.BuildSystem{e.BuildSystem}
	if e.BuildSystem == "" {
		systems = []report.BuildSystem{report.CMake, report.Make}
	}
	for _, system := range systems {
		edit := editFor(system, e)
		if edit != "" {
			fixes = append(fixes, Fix{system, edit})
		}
		for _, f := range e.Findings() {
			if f.RunPath != "" {
				fixes = append(fixes, Fix{system, "so that it loads without LD_LIBRARY_PATH, also " + addRunPath(system, e, f.RunPath)})
			}
			if text := adviceOf(f, system, edit != ""); text != "" {
				fixes = append(fixes, Fix{system, text})
			}
		}
	}
	return lists.Distinct(fixes)
}

func adviceOf(f rewrite.Finding, system report.BuildSystem, hasEdit bool) string {
	rule, _ := rewrite.Lookup(f.Rule)
	isCovered := hasEdit && isFlagsAlone(f)
	if isCovered || (system != report.Make && f.Fix != "") {
		return ""
	}
	return rule.Fix
}

// isFlagsAlone is false for a repair that needs a file to be made, or another tool.
func isFlagsAlone(f rewrite.Finding) bool {
	words := slices.Concat(f.Added...)
	namesTool := len(words) == 1 && command.GrammarOf(words[0]) != 0
	return f.Fix == "" && len(f.Steps) == 0 && !namesTool && len(f.Removed)+len(words) > 0
}

// editFor returns the edit of the build file that gives the repaired command, or "".
func editFor(system report.BuildSystem, e *report.Event) string {
	change := e.NetChange()
	if !lists.All(e.Repairs, isFlagsAlone) {
		change = report.ChangeOf(lists.Filter(e.Repairs, isFlagsAlone))
	}
	removed, added := slices.Concat(change.Removed...), slices.Concat(change.Added...)
	isLink := e.Step == command.Link.String()
	// CMake writes most of a compile's flags itself, from variables that each rule names.
	if len(removed)+len(added) == 0 || (system == report.CMake && !isLink) {
		return ""
	}
	var parts []string
	if len(removed) > 0 {
		parts = append(parts, "remove "+quote.Words(removed...)+" from the flags")
	}
	if len(added) > 0 && isLink {
		parts = append(parts, addToLink(system, e, added))
	} else if len(added) > 0 {
		parts = append(parts, addToCompile(system, command.GrammarOf(e.Tool) == command.Nvcc, added))
	}
	return strings.Join(parts, ", and ")
}

func addToCompile(system report.BuildSystem, isNvcc bool, words []string) string {
	switch {
	case system == report.Setuptools && isNvcc:
		return "add " + pythonList(words) + ` to nvcc's flags in setup.py (for a CUDAExtension, extra_compile_args["nvcc"])`
	case system == report.Setuptools:
		return "add " + pythonList(words) + " to the extension's extra_compile_args in setup.py"
	case system == report.Meson && isNvcc:
		return "add to the target in meson.build: cuda_args: " + mesonList(words)
	case system == report.Meson:
		return "add " + mesonList(words) + " to the target's c_args or cpp_args in meson.build"
	case system == report.Cargo:
		return "add to the cc::Build in build.rs: " + join(words, "", func(word string) string { return ".flag(" + rustString(word) + ")" })
	case system == report.Cgo:
		return "add above import \"C\": // #cgo CPPFLAGS: " + quote.Words(words...)
	case isNvcc:
		return "add to nvcc's flags: " + makeWords(words)
	}
	return "add to the compiler's flags: " + makeWords(words)
}

func addToLink(system report.BuildSystem, e *report.Event, words []string) string {
	if command.GrammarOf(e.Tool) == command.LD && system != report.Make { // the others give their flags to a driver
		words = lists.Map(words, throughDriver)
	}
	switch system {
	case report.CMake:
		return fmt.Sprintf("add target_link_libraries(%s PRIVATE %s), without PRIVATE if the target's other calls have no keyword", cmakeTarget(e), join(words, " ", cmakeWord))
	case report.Setuptools:
		return "add to the extension in setup.py, after what those lists hold: " + extensionArguments(words)
	case report.Meson:
		return "add to the target in meson.build: link_args: " + mesonList(words)
	case report.Cargo:
		return "add to build.rs: " + join(words, " ", cargoInstruction)
	case report.Cgo:
		return "add above import \"C\": // #cgo LDFLAGS: " + quote.Words(words...)
	}
	return "add after the objects on the link line, as in LDLIBS += " + makeWords(words)
}

func addRunPath(system report.BuildSystem, e *report.Event, dir string) string {
	switch grammar := command.GrammarOf(e.Tool); {
	case system == report.Setuptools:
		return "add runtime_library_dirs=" + pythonList([]string{dir})
	case grammar == command.Nvcc:
		return addToLink(system, e, []string{"-Xlinker", "-rpath=" + dir})
	case grammar == command.LD:
		return addToLink(system, e, []string{"-rpath=" + dir})
	}
	return addToLink(system, e, []string{"-Wl,-rpath," + dir})
}

func throughDriver(word string) string {
	if strings.HasPrefix(word, "-l") || strings.HasPrefix(word, "-L") {
		return word
	}
	return "-Wl," + word
}

// cmakeTarget reads the target's name from the folder of its objects.
func cmakeTarget(e *report.Event) string {
	for _, word := range e.Before {
		_, rest, _ := strings.Cut(word, "CMakeFiles/")
		if name, _, found := strings.Cut(rest, ".dir/"); found {
			return cmakeWord(name)
		}
	}
	return "TARGET"
}

// extensionArguments keeps the words in their order, unless all are folders and libraries.
func extensionArguments(words []string) string {
	valuesOf := func(option string) []string {
		options := lists.Filter(words, func(word string) bool { return strings.HasPrefix(word, option) })
		return lists.Map(options, func(word string) string { return strings.TrimPrefix(word, option) })
	}
	dirs, libraries := valuesOf("-L"), valuesOf("-l")
	if len(dirs)+len(libraries) < len(words) {
		return "extra_link_args=" + pythonList(words)
	}
	var arguments []string
	if len(dirs) > 0 {
		arguments = append(arguments, "library_dirs="+pythonList(dirs))
	}
	if len(libraries) > 0 {
		arguments = append(arguments, "libraries="+pythonList(libraries))
	}
	return strings.Join(arguments, ", ")
}

func cargoInstruction(word string) string {
	instruction := "rustc-link-arg=" + word
	if dir, isDir := strings.CutPrefix(word, "-L"); isDir {
		instruction = "rustc-link-search=native=" + dir
	} else if name, isLibrary := strings.CutPrefix(word, "-l"); isLibrary && !strings.HasPrefix(name, ":") {
		instruction = "rustc-link-lib=" + name
	}
	return "println!(" + rustString(strings.NewReplacer("{", "{{", "}", "}}").Replace("cargo:"+instruction)) + ");"
}
