package toolchain

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
)

// NvccOnPath is the Source of a toolkit that was found through PATH.
const NvccOnPath = "nvcc on PATH"

// Available returns the toolkits that the environment names, and then those in the usual places.
func Available(getenv func(string) string, target Target) []*Toolkit {
	toolkits := offered(getenv, target)
	for _, t := range installed(target) {
		t.unnamed = true
		toolkits = Add(toolkits, t, t.Source)
	}
	return toolkits
}

// Rival returns a toolkit of another major than the first, with as good a claim, or nil. One that
// merely lies in a usual place does not compete with one that the user named.
func Rival(toolkits []*Toolkit) *Toolkit {
	for _, t := range toolkits {
		if t.Version.Major != toolkits[0].Version.Major && t.unnamed == toolkits[0].unnamed {
			return t
		}
	}
	return nil
}

func offered(getenv func(string) string, target Target) (toolkits []*Toolkit) {
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"} {
		if root := getenv(name); root != "" {
			toolkits = Add(toolkits, ToolkitAt(root, target), name)
		}
	}
	if nvcc := getenv("CUDACXX"); filepath.IsAbs(nvcc) {
		toolkits = Add(toolkits, ToolkitOfNvcc(nvcc, target), "CUDACXX")
	}
	if found := fspath.OnPath("nvcc", getenv("PATH")); len(found) > 0 {
		toolkits = Add(toolkits, ToolkitOfNvcc(found[0], target), NvccOnPath)
	}
	for _, name := range []string{"CONDA_PREFIX", "VIRTUAL_ENV"} {
		if prefix := getenv(name); prefix != "" {
			toolkits = Add(toolkits, ToolkitAt(prefix, target), name)
			wheels, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "site-packages", "nvidia", "cu*", "lib"))
			for _, dir := range wheels {
				toolkits = Add(toolkits, ToolkitNear(dir, target), name)
			}
		}
	}
	return toolkits
}

func installed(target Target) (toolkits []*Toolkit) {
	versioned, _ := filepath.Glob("/usr/local/cuda-*")
	for _, root := range slices.Concat([]string{"/usr/local/cuda", "/opt/cuda"}, versioned) {
		toolkits = Add(toolkits, ToolkitAt(root, target), "a usual place")
	}
	if fspath.Exists("/usr/lib/" + target.Multiarch() + "/libcudart.so") {
		toolkits = Add(toolkits, ToolkitAt("/usr", target), "the system's packages")
	}
	return toolkits
}

// Add appends a toolkit, unless it is nil or already listed.
func Add(toolkits []*Toolkit, toolkit *Toolkit, source string) []*Toolkit {
	if toolkit == nil || slices.ContainsFunc(toolkits, func(t *Toolkit) bool { return fspath.SameFile(t.Dir, toolkit.Dir) }) {
		return toolkits
	}
	toolkit.Source = source
	return append(toolkits, toolkit)
}

// SupportedGXX returns the newest g++-N on the search path with N at most newest, or "".
func SupportedGXX(newest int, searchPath string) string {
	for version := min(newest, 99); version >= 5; version-- {
		if name := "g++-" + strconv.Itoa(version); len(fspath.OnPath(name, searchPath)) > 0 {
			return name
		}
	}
	return ""
}

// NewestGCCIn finds the toolkit's limit in its error message, or in the header that prints that.
func NewestGCCIn(text string) int {
	_, rest, _ := strings.Cut(text, "unsupported GNU version! gcc versions later than ")
	return ParseVersion(rest).Major
}
