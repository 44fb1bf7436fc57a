package activate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/process"
)

// newFolder lays out a toolkit and a compiler, and returns the folder of shims for them.
func newFolder(t *testing.T) (root, folder string) {
	t.Helper()
	root = t.TempDir()
	for _, file := range []string{"cuda/bin/nvcc", "cuda/include/cuda.h", "usr/bin/gcc", "usr/bin/ar", "usr/bin/make", "shim"} {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	data := root + "/linkshim"
	if err := os.Mkdir(data, 0o700); err != nil {
		t.Fatal(err)
	}
	onPath, _ := planFolders(root + "/cuda/bin:" + root + "/usr/bin")
	bin, err := onPath.create(data, onPath.folderIn(data), root+"/shim")
	if err != nil {
		t.Fatal(err)
	}
	return root, filepath.Dir(bin)
}

func TestResolveShimPaths(t *testing.T) {
	root, folder := newFolder(t)
	expand := strings.NewReplacer("SHIMS", folder, "ROOT", root).Replace
	for text, want := range map[string]string{
		`-ISHIMS/include`:             `-IROOT/cuda/include`,
		`-DCC="SHIMS/bin/gcc"`:        `-DCC="ROOT/usr/bin/gcc"`,
		`-DAR='SHIMS/bin/ar' rcs`:     `-DAR='ROOT/usr/bin/ar' rcs`,
		`SHIMS/bin/../lib:SHIMS/lib`:  `ROOT/cuda/bin/../lib:ROOT/cuda/lib`,
		`-ccbin=SHIMS/bin`:            `-ccbin=SHIMS/bin`,
		`SHIMS/bin/make`:              `SHIMS/bin/make`,
		`/linkshim/shims/0123/bin/cc`: `/linkshim/shims/0123/bin/cc`,
	} {
		if got := ResolveShimPaths(expand(text)); got != expand(want) {
			t.Errorf("%s became %s, not %s", text, got, want)
		}
	}
}

func TestLocateSeesThroughAShim(t *testing.T) {
	root, folder := newFolder(t)
	found, err := FindTool(folder+"/bin/gcc", "", nil)
	if err != nil || found.Path != root+"/usr/bin/gcc" {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestDeactivatedRestoresTheUsersLists(t *testing.T) {
	const hook = "/opt" + HookPath
	for activated, want := range map[string]process.Environment{
		hook: {}, ":" + hook: {"LD_PRELOAD="}, "a.so b.so:" + hook: {"LD_PRELOAD=a.so b.so"},
	} {
		if got := Deactivated(process.Environment{"LD_PRELOAD=" + activated}); !slices.Equal(got, want) {
			t.Errorf("%q came back as %q", activated, got)
		}
	}
	later := process.Environment{"LD_PRELOAD=" + hook + " later.so"}
	if got := Deactivated(later).Get(PreloadVariable); got != "later.so" {
		t.Errorf("an entry that was added later came back as %q", got)
	}
}
