package permanent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
)

func TestEachBuildSystemGetsTheLinksOwnFlags(t *testing.T) {
	e := &report.Event{
		Dir: "/build", Tool: "g++", Step: "link", Before: []string{"CMakeFiles/app.dir/a.o"},
		Repairs: []rewrite.Finding{{Rule: "missing-library", Added: [][]string{{"-L/a {$b}'", "-lcudart"}}}},
	}
	for system, want := range map[report.BuildSystem]string{
		report.Make:       `LDLIBS += '-L/a {$$b}'\' -lcudart`,
		report.CMake:      `target_link_libraries(app PRIVATE "'-L/a {\$b}'\\'" -lcudart)`,
		report.Meson:      `link_args: ['-L/a {$b}\'', '-lcudart']`,
		report.Setuptools: `library_dirs=["/a {$b}'"], libraries=["cudart"]`,
		report.Cargo:      `println!("cargo:rustc-link-search=native=/a {{$b}}'"); println!("cargo:rustc-link-lib=cudart");`,
	} {
		e.BuildSystem = system
		if fixes := Fixes(e); !strings.Contains(fixes[0].Text, want) || fixes[len(fixes)-1].In != system {
			t.Errorf("%s: got %q, want %s", system, fixes, want)
		}
	}
}

func TestAFileOfLinkshimsOwnIsNeverAdvised(t *testing.T) {
	e := &report.Event{Tool: "g++", Step: "link", BuildSystem: report.Setuptools, Repairs: []rewrite.Finding{
		{Rule: "device-link", Steps: []string{"nvcc -dlink a.o"}, Added: [][]string{{"app.linkshim/1/device-link.o"}}},
		{Rule: "missing-library", Added: [][]string{{"-lcudart"}}},
	}}
	if got := fmt.Sprint(Fixes(e)); strings.Contains(got, ".linkshim") || !strings.Contains(got, "dlink=True") || !strings.Contains(got, `libraries=["cudart"]`) {
		t.Errorf("got %s", got)
	}
}
