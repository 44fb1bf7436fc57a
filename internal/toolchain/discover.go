package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// NvccOnPath is the Source of a toolkit that was found through PATH.
const NvccOnPath = "nvcc on PATH"

// Offered returns the toolkits that the environment names.
func Offered(getenv func(string) string, target Target) (toolkits []*Toolkit) {
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"} {
		if root := getenv(name); root != "" {
			toolkits = Add(toolkits, ToolkitAt(root, target), name)
		}
	}
	if nvcc := getenv("CUDACXX"); filepath.IsAbs(nvcc) {
		toolkits = Add(toolkits, ToolkitOfNvcc(nvcc, target), "CUDACXX")
	}
	if found := OnPath("nvcc", getenv("PATH")); len(found) > 0 {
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

// Installed returns the toolkits in the usual places.
func Installed(target Target) (toolkits []*Toolkit) {
	versioned, _ := filepath.Glob("/usr/local/cuda-*")
	for _, root := range slices.Concat([]string{"/usr/local/cuda", "/opt/cuda"}, versioned) {
		toolkits = Add(toolkits, ToolkitAt(root, target), "a usual place")
	}
	if Exists("/usr/lib/" + target.Multiarch() + "/libcudart.so") {
		toolkits = Add(toolkits, ToolkitAt("/usr", target), "the system's packages")
	}
	for _, toolkit := range toolkits {
		toolkit.Installed = true
	}
	return toolkits
}

// Add appends a toolkit, unless it is nil or already listed.
func Add(toolkits []*Toolkit, toolkit *Toolkit, source string) []*Toolkit {
	if toolkit == nil || slices.ContainsFunc(toolkits, func(t *Toolkit) bool { return SameFile(t.Dirs[0], toolkit.Dirs[0]) }) {
		return toolkits
	}
	toolkit.Source = source
	return append(toolkits, toolkit)
}

// IsExecutable reports whether the path is a regular file that this user may run.
func IsExecutable(path string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(path, &stat) == nil && stat.Mode&syscall.S_IFMT == syscall.S_IFREG && syscall.Access(path, 1) == nil
}

// OnPath returns every program of that name on a search path, in order.
func OnPath(name, searchPath string) (found []string) {
	for _, dir := range filepath.SplitList(searchPath) {
		if path := InDir(dir, name); IsExecutable(path) {
			found = append(found, path)
		}
	}
	return found
}

// InDir joins an entry of a search path, where empty means the current folder, and a name.
func InDir(dir, name string) string {
	if dir == "" {
		dir = "."
	}
	return dir + "/" + name
}

// OthersCanWrite reports whether someone besides this user and root could replace the file.
// If anyOwner is set, the owners of the file and its folders count as trusted too.
func OthersCanWrite(path string, anyOwner bool) bool {
	dir := Resolved(filepath.Dir(path))
	file := Resolved(path)
	return isOpen(file, anyOwner, true) || isOpenDir(dir, anyOwner) || isOpenDir(filepath.Dir(file), anyOwner)
}

func isOpenDir(dir string, anyOwner bool) bool {
	// In a sticky folder such as /tmp others can add a file, but cannot replace our subfolder.
	for innermost := true; ; dir, innermost = filepath.Dir(dir), false {
		if isOpen(dir, anyOwner, innermost) {
			return true
		}
		if dir == "/" {
			return false
		}
	}
}

func isOpen(path string, anyOwner, evenIfSticky bool) bool {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return true
	}
	ownGroup := stat.Gid == 0 || int(stat.Gid) == os.Getegid() && os.Getegid() == os.Geteuid()
	writable := stat.Mode&0o002 != 0 || stat.Mode&0o020 != 0 && !ownGroup && !anyOwner
	return writable && (evenIfSticky || stat.Mode&syscall.S_ISVTX == 0) ||
		!anyOwner && stat.Uid != 0 && int(stat.Uid) != os.Geteuid()
}

// SupportedGXX returns the newest g++-N on the search path with N at most newest, or "".
func SupportedGXX(newest int, searchPath string) string {
	for version := min(newest, 99); version >= 5; version-- {
		if name := "g++-" + strconv.Itoa(version); len(OnPath(name, searchPath)) > 0 {
			return name
		}
	}
	return ""
}
