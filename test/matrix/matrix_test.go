// Package matrix runs every host link repair under each compiler, linker and way of passing arguments.
package matrix

import (
	"cmp"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// combination is one way to run a link.
type combination struct {
	driver, linker string
	responseFile   bool
}

func (c combination) String() string {
	if c.responseFile {
		return c.driver + "," + c.linker + ",file"
	}
	return c.driver + "," + c.linker + ",inline"
}

func (f fault) combinations() []combination {
	linkers := f.linkers
	if linkers == nil {
		linkers = []string{"bfd", "gold", "lld", "mold"}
	}
	var all []combination
	for _, driver := range []string{"gcc", "clang"} {
		for _, linker := range linkers {
			all = append(all, combination{driver, linker, false}, combination{driver, linker, true})
		}
	}
	return all
}

func TestMatrix(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			box := f.prepared(t)
			for _, c := range f.combinations() {
				t.Run(c.String(), func(t *testing.T) { f.judge(t, box, c) })
			}
		})
	}
}

func (f fault) prepared(t *testing.T) *harness.Sandbox {
	t.Helper()
	harness.Need(t, "gcc", "g++", "readelf")
	harness.NeedAbsent(t, f.absent...)
	for _, name := range f.toolchains {
		harness.Toolchain(t, name)
	}
	box := harness.New(t)
	box.UseToolkit(t, harness.Toolkit(t, f.cuda))
	mode := harness.Plain
	if f.recorded {
		mode = harness.Activated
	}
	box.MustRun(t, mode, f.prepare)
	return box
}

// judge lets the link with no shim decide what is owed: a repair if it is broken, and nothing if it works.
func (f fault) judge(t *testing.T, box *harness.Sandbox, c combination) {
	harness.Need(t, c.driver, "ld."+c.linker)
	plain := f.link(t, box, harness.Plain, c)
	if plain.OK() && f.works(t, box).OK() {
		if c == f.combinations()[0] {
			t.Fatal("it works with no shim")
		}
		want := box.Read(t, "linked")
		shimmed := f.link(t, box, harness.Activated, c)
		shimmed.WantSilent(t)
		if shimmed.Output != plain.Output {
			t.Errorf("the messages changed: %s\nwith no shim: %s", shimmed, plain)
		}
		if box.Read(t, "linked") != want {
			t.Error("the link works with no shim, and its output changed")
		}
		return
	}
	byHand := f
	byHand.words += `; set -- ` + f.byHand
	f.wantWorking(t, box, "the manual fix", byHand.link(t, box, harness.Plain, c))
	shimmed := f.link(t, box, harness.Activated, c)
	shimmed.WantRepaired(t)
	f.wantWorking(t, box, "the repair", shimmed)
}

func (f fault) wantWorking(t *testing.T, box *harness.Sandbox, what string, link harness.Result) {
	t.Helper()
	if check := f.works(t, box); !link.OK() || !check.OK() {
		t.Fatalf("%s does not work: %s\nafter the link: %s", what, check, link)
	}
}

func (f fault) link(t *testing.T, box *harness.Sandbox, mode harness.Mode, c combination) harness.Result {
	t.Helper()
	driver := c.driver
	if f.cxx {
		driver = map[string]string{"gcc": "g++", "clang": "clang++"}[driver]
	}
	script := `rm -f linked; DRIVER=$1 LINKER=$2; set -- ` + f.words + `; set -- -fuse-ld="$LINKER" "$@" -o linked; `
	if c.responseFile {
		script += `printf '"%s"\n' "$@" >link.rsp; set -- @link.rsp; `
	}
	return box.Run(t, mode, script+`"$DRIVER" "$@"`, driver, c.linker)
}

func (f fault) works(t *testing.T, box *harness.Sandbox) harness.Result {
	t.Helper()
	return box.Run(t, harness.Plain, `export LC_ALL=C; `+cmp.Or(f.check, `runs ./linked`))
}
