package verify

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Whose header a file is.

// isPlatform reports whether a header is the C or C++ library's or the toolkit's, or was included by
// one of those. Their makers keep objects compatible across standards and compilers.
func (f *file) isPlatform() bool {
	if strings.HasPrefix(f.path, "<") || f.parent == nil { // such as <built-in>, and the source itself
		return false
	}
	_, version, _ := strings.Cut(strings.Replace(f.path, "/c++/v", "/c++/", 1), "/c++/") // as in c++/12 and c++/v1
	isCompilers := lists.AnyIn(f.path, "/lib/gcc/", "/lib/clang/") || strings.IndexFunc(version, unicode.IsDigit) == 0
	if (f.isSystem && isCompilers) || f.parent.isPlatform() {
		return true
	}
	// These two may share their folder with other libraries, so the licence at the top tells.
	if f.isSystem && startMentions(f.path, "GNU C Library") {
		return true
	}
	return fspath.NearestWith(fspath.Absolute(f.path), toolchain.RuntimeHeader) != "" && startMentions(f.path, "NVIDIA")
}

func startMentions(path, text string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1<<10))
	return bytes.Contains(start, []byte(text))
}

// library names the installed library that a header belongs to, by its folder below include. A
// header of the project's own stands for itself, and isInstalled is then false.
func (f *file) library() (name string, isInstalled bool) {
	path := fspath.Absolute(f.path)
	for _, dir := range fspath.Upwards(filepath.Dir(path)) {
		if filepath.Base(dir) != "include" {
			continue
		}
		prefix := filepath.Dir(dir)
		if f.isSystem || strings.Contains(prefix, "-packages/") || fspath.Exists(filepath.Join(prefix, "conda-meta")) {
			name, _, _ = strings.Cut(strings.TrimPrefix(path, dir+"/"), "/")
			isInstalled = true // the outermost such folder counts
		}
	}
	switch {
	case !isInstalled:
		return path, false
	case slices.Contains([]string{"ATen", "c10", "caffe2", "pybind11"}, name): // PyTorch ships these as its own parts
		return "torch", true
	}
	return name, true
}
