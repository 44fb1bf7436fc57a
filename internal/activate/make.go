package activate

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/process"
)

// clang never takes ld from PATH, so one that is named by its full path meets no shim. This
// variable can give it a -B option. COMPILER_PATH would do too, but ccache hashes that.
const clangOptions = "CCC_OVERRIDE_OPTIONS"

// MakeEnvironment returns the environment for the real make. shim is the path of the running shim.
//
// An added option is not invisible: clang-cl rejects it, and -frecord-command-line records it.
// So it is added only where the makefile, the arguments or CC and CXX show that it is needed, and
// show neither of those.
func MakeEnvironment(shim string, args []string, env process.Environment) process.Environment {
	folder, _, inside := splitFolder(shim)
	// The variable has no quoting, and one that the user has set is not ours to combine with.
	if _, set := env.Lookup(clangOptions); set || !inside || strings.Contains(folder, " ") {
		return env
	}
	text := strings.Join(append(slices.Clone(args), env.Get("CC"), env.Get("CXX"), env.Get("CFLAGS"), env.Get("CXXFLAGS"), makefileText(args)), " ")
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if !mentions("/clang") || !mentions("cuda", "CUDA", "nvcc") || mentions("clang-cl", "driver-mode", "-frecord-", "-grecord-", "-MJ") {
		return env
	}
	return env.With(clangOptions, "# ^-B"+filepath.Join(folder, clangDir))
}

func makefileText(args []string) string {
	const enough = 1 << 20
	dir, names := ".", []string{"GNUmakefile", "makefile", "Makefile"}
	for i := 1; i < len(args); i++ {
		switch args[i-1] {
		case "-C":
			dir = args[i]
		case "-f":
			names = args[i : i+1]
		}
	}
	var text []byte
	for i := 0; i < len(names) && text == nil; i++ {
		_ = objfile.Location{Path: objfile.RelativeTo(dir, names[i])}.With(func(r *io.SectionReader) (err error) {
			text, err = io.ReadAll(io.LimitReader(r, enough))
			return err
		})
	}
	return string(text)
}

// IsClangShim reports whether a linker's shim was called through clang's own search path.
func IsClangShim(path string) bool {
	_, rest, inside := splitFolder(path)
	return inside && strings.HasPrefix(rest, "/"+clangDir+"/")
}
