package loader_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/loader"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/rewrite/api"
	"github.com/linkshim/linkshim/test/harness"
)

// verdict is whether the package finds nothing lacking, with these variables.
func verdict(path string, variables map[string]string, files *objfile.Cache) (loads bool, lacks string) {
	m := evidence.NewMachine(nil, func(name string) string { return variables[name] }, api.Options{})
	m.Files = files
	f := evidence.NewFile(m, files.Object(path), m.Loader())
	f.IsPythonModule = false
	lacks = fmt.Sprint(f.Unusable, f.Missing(), f.MissingVersions(), f.Unresolved())
	return lacks == "<nil> [] [] []", lacks
}

const parts = `. "$CASES/standins.sh"; object main.o main top; mkdir kinds
	for v in 1 2; do echo "V$v { global: *; };" >map; shared v$v/libleaf.so leaf '' -Wl,--version-script,map
	mv v$v/libleaf.so kinds/v$v; done
	leaf() { shared libleaf.so "$2" '' "${@:3}"; mv libleaf.so "kinds/$1"; }
	leaf plain leaf; leaf other other; leaf sysv leaf -Wl,--hash-style=sysv; leaf x32 other -mx32 -nostdlib; leaf i386 other -m32 -nostdlib
	: >kinds/empty; seq 100 >kinds/text; head -c 5000 kinds/plain >kinds/cut; cp main.o kinds/object
	object pie.o "main leaf"; gcc -pie -rdynamic pie.o -o kinds/program
	path() { case $1 in rpath) echo "-Wl,--disable-new-dtags,-rpath,$2" ;; runpath) echo "-Wl,--enable-new-dtags,-rpath,$2" ;; esac; }
	for tag in none rpath runpath; do
		for need in plain v2; do shared libtop.so top leaf kinds/$need $(path $tag '$ORIGIN/../a:$ORIGIN/../$LIB')
		mv libtop.so top-$tag-$need; done
		gcc main.o top-none-plain -Wl,--allow-shlib-undefined $(path $tag '${ORIGIN}/b:$ORIGIN/top') -o app-$tag 2>/dev/null
	done`

// The judge is a real start of the program, with every symbol bound.
func TestGeneratedLayouts(t *testing.T) {
	harness.Need(t, "gcc")
	box := harness.New(t)
	box.MustRun(t, harness.Plain, parts)
	random := rand.New(rand.NewPCG(20, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	outcomes := map[bool]int{}
	rounds := 300
	if testing.Short() {
		rounds = 100
	}
	for round := range rounds {
		root := box.Path(fmt.Sprint("layout ", round))
		place := func(part, path string) {
			harness.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
			harness.Check(t, os.Link(box.Path(part), filepath.Join(root, path)))
		}
		place("app-"+pick("none", "rpath", "runpath"), "app")
		place("top-"+pick("none", "rpath", "runpath")+"-"+pick("plain", "v2"), "top/libtop.so")
		for _, dir := range []string{"a", "b", "c", "c/glibc-hwcaps/x86-64-v2", "d", "lib/x86_64-linux-gnu"} {
			if random.IntN(3) > 0 {
				kind := pick("v2", "v2", "v2", "v2", "v1", "plain", "other", "sysv", "x32", "i386", "empty", "text", "cut", "object",
					"program")
				place("kinds/"+kind, dir+"/libleaf.so")
			}
		}
		t.Chdir(root)
		variables := map[string]string{
			"LD_LIBRARY_PATH": pick("", "top", "top:c", "c;d:top", "$ORIGIN/d::top", "top:d:c"),
			"LD_PRELOAD":      pick("", "", "", "../kinds/v2", "../kinds/other", "libleaf.so"),
		}
		start := exec.Command("./app")
		start.Env = []string{"LD_BIND_NOW=1", "LD_LIBRARY_PATH=" + variables["LD_LIBRARY_PATH"], "LD_PRELOAD=" + variables["LD_PRELOAD"]}
		said, err := start.CombinedOutput()
		if strings.Contains(string(said), "Inconsistency detected") { // glibc 2.36 asserts on a library that has lost all its versions
			continue
		}
		files := objfile.NewCache()
		outcomes[err == nil]++
		if loads, lacks := verdict("app", variables, files); loads != (err == nil) {
			t.Errorf("%s with %v: the start gives %v, %q; and the verdict %s", root, variables, err, said, lacks)
		}
	}
	if outcomes[true] < rounds/6 || outcomes[false] < rounds/6 {
		t.Errorf("the layouts do not try both verdicts: %v", outcomes)
	}
}

func TestThisMachinesFilesAgreeWithLdd(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs ldd on hundreds of files")
	}
	files := objfile.NewCache()
	paths := append(harness.Must(filepath.Glob("/usr/bin/[a-g]*"))(t),
		harness.Must(filepath.Glob("/usr/lib/*-linux-gnu/lib[p-t]*.so.?"))(t)...)
	for _, path := range paths {
		if o := files.Object(path); o == nil || len(o.Needed) == 0 || loader.WhyUnsupported(o) != "" {
			continue
		}
		said, _ := exec.Command("env", "-u", "LD_LIBRARY_PATH", "ldd", "-r", harness.Must(filepath.EvalSymlinks(path))(t)).CombinedOutput()
		want := !strings.Contains(string(said), "not found") && !strings.Contains(string(said), "undefined symbol")
		if loads, lacks := verdict(path, nil, files); loads != want {
			t.Errorf("%s lacks %s, and ldd says\n%s", path, lacks, said)
		}
	}
}
