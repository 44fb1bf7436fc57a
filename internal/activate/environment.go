package activate

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/process"
)

// ForTool returns the environment for a real tool: no variable in it leads into a folder of shims.
func ForTool(env process.Environment) process.Environment {
	env = slices.Clone(env)
	for i, entry := range env {
		if dirs, isPath := strings.CutPrefix(entry, "PATH="); isPath {
			env[i] = "PATH=" + strings.Join(slices.DeleteFunc(strings.Split(dirs, ":"), IsShimFolder), ":")
		} else if !strings.HasPrefix(entry, "_=") {
			env[i] = Unmirror(entry)
		}
	}
	return env
}

// SearchPath is PATH, or what the C library takes when that is unset.
func SearchPath(env process.Environment) string {
	if path, set := env.Lookup("PATH"); set {
		return path
	}
	return "/bin:/usr/bin"
}
