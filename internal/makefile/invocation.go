package makefile

import (
	"strings"

	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Invocation is what make's arguments say about the makefiles.
type Invocation struct {
	Dir         string
	files       []string
	includeDirs []string
	assignments []string
}

// Invoked reads make's arguments.
func Invoked(args []string) Invocation {
	call := Invocation{Dir: "."}
	for i := 0; i < len(args); i++ {
		letter, value := pathOption(args[i])
		if letter != 0 && value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case letter == 'C':
			call.Dir = objfile.RelativeTo(call.Dir, value)
		case letter == 'f':
			call.files = append(call.files, value)
		case letter == 'I':
			call.includeDirs = append(call.includeDirs, value)
		case !strings.HasPrefix(args[i], "-"):
			call.assignments = append(call.assignments, args[i])
		}
	}
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if call.files == nil && toolchain.Exists(objfile.RelativeTo(call.Dir, name)) {
			call.files = []string{name}
		}
	}
	return call
}

// pathOption recognises -C, -f and -I in any spelling. The value is empty if it is the next word.
func pathOption(word string) (letter byte, value string) {
	switch name, value, _ := strings.Cut(word, "="); name {
	case "--directory":
		return 'C', value
	case "--file", "--makefile":
		return 'f', value
	case "--include-dir":
		return 'I', value
	}
	if letters, isOption := strings.CutPrefix(word, "-"); isOption {
		// Options with no value can come first, as in -sC.
		if rest := strings.TrimLeft(letters, "BLRSbdeikmnpqrstw"); rest != "" && strings.IndexAny(rest, "CfI") == 0 {
			return rest[0], rest[1:]
		}
	}
	return 0, ""
}
