package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestBuildFolder(t *testing.T) {
	for cache, want := range map[string]string{
		"CMAKE_C_COMPILER:FILEPATH=/absent/cc\r\n":                                       "C links are not covered",
		"CMAKE_C_COMPILER:FILEPATH=/absent/cc\nCMAKE_C_LINKER_LAUNCHER:STRING=nvcc-shim": "C links are covered",
		"CMAKE_C_LINKER_LAUNCHER:STRING=/x/ld-shim;ccache\n":                             "takes for the linker",
		"CMAKE_PROJECT_INCLUDE:FILEPATH=/absent/linkshim/hook.cmake\n":                   "which is gone",
	} {
		dir := t.TempDir()
		harness.Check(t, os.WriteFile(filepath.Join(dir, "CMakeCache.txt"), []byte(cache), 0o600))
		var d doctor
		d.buildFolder(dir)
		if len(d.checks) != 1 || !strings.Contains(d.checks[0].Detail, want) {
			t.Errorf("%q gives %+v", cache, d.checks)
		}
	}
}
