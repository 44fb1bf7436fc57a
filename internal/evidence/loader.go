package evidence

import (
	"strings"

	"github.com/linkshim/linkshim/internal/link"
)

// Loader returns a model of this machine's loader, in this environment.
func (m *Machine) Loader() *link.Loader {
	return &link.Loader{Files: m.Files, LibraryPath: m.Getenv("LD_LIBRARY_PATH"), Cached: m.cachedLibraries}
}

func (m *Machine) cachedLibraries(name string) []string {
	return m.loaderCache.get(func() map[string][]string {
		paths := map[string][]string{}
		for line := range strings.Lines(m.Ask("/sbin/ldconfig", "-p")) {
			if entry, path, found := strings.Cut(strings.TrimSpace(line), " => "); found {
				soname, _, _ := strings.Cut(entry, " (")
				paths[soname] = append(paths[soname], path)
			}
		}
		return paths
	})[name]
}
