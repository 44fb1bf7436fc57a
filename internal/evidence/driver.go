package evidence

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// InstalledDriver returns the real GPU driver that the loader can find, or "".
func (m *Machine) InstalledDriver() string {
	dirs := slices.Concat(filepath.SplitList(m.Getenv("LD_LIBRARY_PATH")), toolchain.LoaderDirs("", toolchain.HostTarget()))
	paths := lists.Map(dirs, func(dir string) string { return fspath.InDir(dir, toolchain.DriverSoname) })
	path, _ := lists.Find(paths, m.IsRealDriver)
	return path
}

// IsRealDriver reports whether a file is a GPU driver, and not NVIDIA's stub of one.
func (m *Machine) IsRealDriver(path string) bool {
	return m.Exports(path, "cuInit") && !toolchain.IsStub(m.Files, path)
}

// OldDriver describes a driver that lacks a function.
func OldDriver(driver string, ref link.Reference) *Obstacle {
	return &Obstacle{
		Subject: driver,
		Why:     fmt.Sprintf("%s needs %s, and the installed driver, %s, is too old to have it", ref.From.Name, ref.Name, fspath.Resolved(driver)),
		Fix:     "upgrade the NVIDIA driver, or build with an older toolkit; to build for another machine, put the toolkit's stubs folder on the line with -L",
	}
}

// driverObstacle keeps a stub from standing in for an installed driver that could not load the output.
func (t *Toolkits) driverObstacle(stub string) *Obstacle {
	driver := t.e.InstalledDriver()
	if driver == "" || t.e.Link().Target != toolchain.HostTarget() {
		return nil
	}
	for _, ref := range t.e.Resolved().Undefined {
		if t.e.Exports(stub, ref.Name) && !t.e.Exports(driver, ref.Name) {
			return OldDriver(driver, ref)
		}
	}
	return nil
}
