package probe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// inputsOf returns the sources and objects of a command, as far as it takes to tell one from many.
func inputsOf(cmd *command.Command) (paths []string) {
	for a := range cmd.All() {
		if a.Role() == command.Input && !evidence.IsCUDAFile(a.Value()) {
			paths = append(paths, a.Value())
		}
		if len(paths) > 1 {
			break
		}
	}
	return paths
}

// soleInput returns the one source or object of a program that has no other, as a probe has not.
func soleInput(cmd *command.Command) (path string, isSole bool) {
	inputs := inputsOf(cmd)
	if len(inputs) != 1 || cmd.Has(command.Shared) {
		return "", false
	}
	return inputs[0], true
}

// hasThrowawayInput reports whether the command's one input is a temporary file from outside the
// build: one that mkstemp made, or one in a folder that mkdtemp made.
func hasThrowawayInput(cmd *command.Command, dir string) bool {
	input, isSole := soleInput(cmd)
	if !isSole {
		return false
	}
	temp := filepath.Clean(os.TempDir()) + "/"
	// setuptools puts the object of a temporary source under the same path in the working folder.
	if strings.HasPrefix("/"+input, temp) && cmd.Output() == "a.out" {
		return true
	}
	below, isTemporary := strings.CutPrefix(input, temp)
	entry, _, _ := strings.Cut(below, "/")
	isBuildFolder := strings.HasPrefix(dir+"/", temp+entry+"/")
	// A compile can be a real step, of a source that the build has generated or unpacked there.
	keepsObject := cmd.Step() == command.Compile && cmd.Has(command.Output) && filepath.Dir(cmd.Output()) != filepath.Dir(input)
	isInSourceTree := strings.Count(below, "/") > 1
	if !isTemporary || isBuildFolder || keepsObject || isInSourceTree {
		return false
	}
	info, err := os.Stat(temp + entry)
	return err == nil && info.Mode().Perm()&0o077 == 0
}

// OnlyNamesCUDA reports whether a program of one source or object has turned out to use nothing of
// CUDA's. Such a link only asks whether the libraries that it names exist.
func OnlyNamesCUDA(cmd *command.Command, program objfile.Location) bool {
	if _, isSole := soleInput(cmd); !isSole || cmd.Step() != command.Link {
		return false
	}
	for _, a := range cmd.With(command.Library) {
		name := a.Value()
		isCompilers := toolchain.IsGlibc(name) || name == "stdc++"
		if !isCompilers && !evidence.IsCUDAName(name) {
			return false // the program may use CUDA through that one
		}
	}
	linked, err := objfile.ReadObject(program, "")
	if err != nil || linked.DeviceBytes > 0 || program.HasConstants(toolchain.DriverSoname) {
		return false
	}
	for name := range program.AllDefinitions() {
		if toolchain.LibraryFor(name) != "" {
			return false
		}
	}
	return !slices.ContainsFunc(linked.Undefined, func(s objfile.Symbol) bool { return toolchain.LibraryFor(s.Name) != "" })
}

// doesNothing reports whether a source is empty, or holds only a main that returns.
func doesNothing(cmd *command.Command, source string) bool {
	const longest = 100
	isPlainFile := objfile.Identify(source).Kind == objfile.Empty || objfile.Identify(source).Kind == objfile.Text
	if len(cmd.Sources()) != 1 || !isPlainFile || fspath.Size(source) > longest {
		return source == os.DevNull
	}
	text, _ := os.ReadFile(source)
	head, body, _ := strings.Cut(strings.Join(strings.Fields(string(text)), ""), "{")
	return head == "" || (strings.HasPrefix(head, "intmain(") && (body == "}" || body == "return0;}"))
}
