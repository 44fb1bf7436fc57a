package permanent

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/buildsystem"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// buildFile is the lines of a file that can hold flags; the others are empty.
type buildFile struct {
	lines    []string
	includes []string // without the variables that their paths start with
}

var (
	buildFileNames = map[buildsystem.Name]string{
		buildsystem.CMake: `CMakeLists\.txt`, buildsystem.Make: `(GNUm|M|m)akefile(\.am|\.in)?|configure\.ac`, buildsystem.Meson: `meson\.build`,
		buildsystem.Setuptools: `setup\.py`, buildsystem.TorchLoad: `.*\.py`, buildsystem.Cargo: `build\.rs`, buildsystem.Cgo: `.*\.go`,
	}
	commentOrMessage = regexp.MustCompile(`(?i)(^|\s)#.*|^\s*(//|@?echo\b|print|message\s*\(|\$\((info|warning|error)).*`)
	include          = regexp.MustCompile(`(?i)^\s*[-s]?include\b[\s("]*(?:\S*[)}]/)?([^\s)"]+)`)
	generatedHeader  = regexp.MustCompile(`(?i)^#.*\bgenerated (from|by|file)`)

	loaded    = map[string]buildFile{}
	filesNear = map[[4]string][]string{}
)

func load(path string) buildFile {
	const maxBytes = 4 << 20
	file, isLoaded := loaded[path]
	if size := fspath.Size(path); isLoaded || size <= 0 || size > maxBytes {
		return file
	}
	text := fspath.Text(path)
	isOtherScript := filepath.Ext(path) == ".py" && !strings.Contains(strings.ToLower(text), "extension")
	if isOtherScript || generatedHeader.MatchString(text) {
		text = ""
	}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "#cgo ") {
			line = commentOrMessage.ReplaceAllString(line, "")
		}
		file.lines = append(file.lines, line)
		if name := include.FindStringSubmatch(line); name != nil {
			file.includes = append(file.includes, name[1])
		}
	}
	loaded[path] = file
	return file
}

// files returns the build files that can have set the command's flags: those in and above its folder
// and its source's, and the files that they include. A neighbouring project's are none of these.
func (b build) files() []string {
	dir, _ := b.cmakeObjects()
	key := [4]string{string(b.system), dir, filepath.Dir(b.Source), b.RunDir}
	if files, isKnown := filesNear[key]; isKnown {
		return files
	}
	dirs := lists.Distinct(slices.Concat(upToCheckout(b.sourceFolderOf(dir)), upToCheckout(filepath.Dir(b.Source))))
	if b.system == buildsystem.TorchLoad && b.RunDir != "" { // it builds in a cache, and may write its sources there
		dirs = append(dirs, b.RunDir)
	}
	var files []string
	isBuildFile := regexp.MustCompile("^(" + buildFileNames[b.system] + ")$").MatchString
	for _, dir := range dirs {
		for _, name := range lists.Filter(fspath.SortedNames(dir), isBuildFile) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	for i := 0; i < len(files); i++ {
		for _, name := range load(files[i]).includes {
			if path := findInclude(name, append([]string{filepath.Dir(files[i])}, dirs...)); path != "" && !slices.Contains(files, path) {
				files = append(files, path)
			}
		}
	}
	filesNear[key] = lists.Distinct(files)
	return filesNear[key]
}

// sourceFolderOf leads from a folder of CMake's build tree to its twin among the sources.
func (b build) sourceFolderOf(dir string) string {
	root := buildsystem.Nearest(dir, buildsystem.Folder.IsCMake)
	if b.system != buildsystem.CMake || root == "" {
		return dir
	}
	return fspath.Resolved(root.Source()) + strings.TrimPrefix(dir, string(root))
}

func upToCheckout(dir string) []string {
	checkout := fspath.NearestWith(dir, ".git")
	return lists.Filter(fspath.Upwards(dir), func(above string) bool { return fspath.IsWithin(above, checkout) })
}

// findInclude also knows the usual folders of CMake's modules.
func findInclude(name string, dirs []string) string {
	tails := []string{name}
	for _, modules := range []string{"", "cmake/", "CMake/", "cmake/Modules/", "cmake/modules/"} {
		tails = append(tails, modules+name+".cmake")
	}
	for _, dir := range dirs {
		for _, tail := range tails {
			if path := filepath.Join(dir, tail); len(load(path).lines) > 0 {
				return path
			}
		}
	}
	return ""
}
