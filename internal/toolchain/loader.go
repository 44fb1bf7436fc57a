package toolchain

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
)

// BuiltinDirs returns the library folders that GNU ld and the loader search without being told.
func BuiltinDirs(sysroot string, target Target) (dirs []string) {
	for _, suffix := range []string{"/" + target.Multiarch(), "64", ""} {
		for _, base := range []string{"/usr/local/lib", "/lib", "/usr/lib"} {
			dirs = append(dirs, sysroot+base+suffix)
		}
	}
	return dirs
}

// LoaderDirs returns the folders of ld.so.conf, and then the built-in ones.
func LoaderDirs(sysroot string, target Target) []string {
	return append(configuredDirs(sysroot, sysroot+"/etc/ld.so.conf", 0), BuiltinDirs(sysroot, target)...)
}

func configuredDirs(sysroot, file string, depth int) (dirs []string) {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) == 1:
			dirs = append(dirs, sysroot+words[0])
		case len(words) == 2 && words[0] == "include" && depth < 4:
			pattern := filepath.Join(filepath.Dir(file), words[1])
			if filepath.IsAbs(words[1]) {
				pattern = sysroot + words[1]
			}
			included, _ := filepath.Glob(pattern)
			for _, path := range included {
				dirs = append(dirs, configuredDirs(sysroot, path, depth+1)...)
			}
		}
	}
	return dirs
}

// ExpandOrigin returns run path entries as they apply to the file that holds them.
func ExpandOrigin(runPath []string, file string) (dirs []string) {
	origin := filepath.Dir(file)
	for _, dir := range runPath {
		dirs = append(dirs, strings.ReplaceAll(strings.ReplaceAll(dir, "${ORIGIN}", origin), "$ORIGIN", origin))
	}
	return dirs
}

// IsStub reports whether a library is NVIDIA's stand-in for the driver. A stub has all of the
// driver's functions and calls nothing. A real driver can be as small, but must call the system.
func IsStub(files *objfile.Cache, path string) bool {
	const fewestFunctions = 200
	o := files.Object(path)
	isOptional := func(s objfile.Symbol) bool { return s.Weak }
	return o != nil && len(o.Defined) > fewestFunctions && o.Exports("cuInit") && lists.All(o.Undefined, isOptional)
}
