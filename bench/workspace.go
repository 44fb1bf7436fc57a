package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A workspace is the temporary folder where every job runs, with the inputs that scenarios share.
type workspace struct {
	dir   string
	cuda  string
	path  []string
	env   []string
	scale float64
}

func newWorkspace(bin, cuda string, scale float64) *workspace {
	w := &workspace{scale: scale}
	if cuda == "" {
		cuda = w.inCheckout("test/toolchains", "cuda12.9")
	}
	var err error
	w.cuda, err = filepath.Abs(cuda)
	w.check(err)
	w.dir, err = os.MkdirTemp("", "bench-")
	w.check(err)
	go w.removeOnSignal()

	// PATH has a fixed length, and no folder of shims that the caller has activated.
	w.path = []string{w.file("bin"), filepath.Join(w.cuda, "bin"), "/usr/local/bin", "/usr/bin", "/bin"}
	w.env = []string{"HOME=" + w.file("home"), "TMPDIR=" + w.file("tmp"), "LC_ALL=C"}
	for _, dir := range []string{"home", "tmp", "units", "noop/bin"} {
		w.check(os.MkdirAll(w.file(dir), 0o700))
	}
	w.check(os.CopyFS(w.dir, os.DirFS("test/cases/src")))
	w.check(os.CopyFS(w.dir, os.DirFS("bench/testdata")))
	w.inCheckout("env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", w.file("built-floor"), "./bench/floor")
	// A copy starts measurably faster than the file that the linker wrote, so all are copies, as when installed.
	w.inCheckout("cp", w.file("built-floor"), w.file("floor"))
	w.inCheckout("cp", "-R", bin+"/.", w.file("bin"))
	w.inCheckout("cp", "-R", bin+"/../lib/.", w.file("lib"))
	w.check(os.Chmod(w.dir, 0o755)) // as an installation is

	w.do("g++", "-O2", "-fPIC", "-I"+w.cuda+"/include", "-c", "main.cpp", "unit.cpp")
	w.do("nvcc", "-Xcompiler", "-fPIC", "-c", "kernel.cu")

	// The no-op tools lie in what looks like a toolkit, as a real nvcc does.
	w.do("gcc", "-O2", "noop.c", "-o", w.noop("noop"))
	for _, tool := range []string{"gcc", "g++", "nvcc", "ld"} {
		w.check(os.Link(w.noop("noop"), w.noop(tool)))
	}
	for _, dir := range []string{"include", "lib64", "nvvm", "targets"} {
		w.check(os.Symlink(filepath.Join(w.cuda, dir), w.file("noop/"+dir)))
	}
	return w
}

// inCheckout runs a command in the current folder and the caller's environment.
func (w *workspace) inCheckout(argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		w.check(fmt.Errorf("%s: %w", strings.Join(argv, " "), err))
	}
	return strings.TrimSpace(string(output))
}

// check ends the benchmark on an error: a table with a wrong row is worse than none.
func (w *workspace) check(err error) {
	if err != nil {
		w.remove()
		log.Fatal(err)
	}
}

func (w *workspace) remove() {
	if err := os.RemoveAll(w.dir); err != nil {
		log.Print(err)
	}
}

func (w *workspace) removeOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	w.check(fmt.Errorf("%v", <-signals))
}

func (w *workspace) file(name string) string {
	return filepath.Join(w.dir, name)
}

func (w *workspace) read(name string) []byte {
	content, err := os.ReadFile(w.file(name))
	w.check(err)
	return content
}

func (w *workspace) write(name, text string) {
	w.check(os.WriteFile(w.file(name), []byte(text), 0o600))
}

// noop returns the path of a tool that does nothing, or their folder for "".
func (w *workspace) noop(tool string) string {
	return w.file("noop/bin/" + tool)
}

// libraries returns the option that names the toolkit's library folder.
func (w *workspace) libraries() string {
	return "-L" + w.cuda + "/lib64"
}

// objects returns count real objects: main.o, kernel.o, and copies of unit.o with symbols of their
// own. Renaming the symbols in place saves ten thousand compiles.
func (w *workspace) objects(count int) []string {
	unit := w.read("unit.o")
	names := []string{"main.o", "kernel.o"}
	for i := len(names); i < count; i++ {
		id := fmt.Sprintf("unit%05d", i)
		name := "units/" + id + ".o"
		if _, err := os.Stat(w.file(name)); err != nil {
			w.check(os.WriteFile(w.file(name), bytes.ReplaceAll(unit, []byte("unitXXXXX"), []byte(id)), 0o644))
		}
		names = append(names, name)
	}
	return names
}

// activated returns the job with the variables that activation sets.
func (w *workspace) activated(j job) job {
	j.env = slices.Concat(j.env, strings.Fields(w.do("linkshim", "run", "--", "env")))
	j.env = slices.DeleteFunc(j.env, func(entry string) bool {
		return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, "LINKSHIM_RUN=")
	})
	return j
}

// throughPath returns the job with the folder of shims first on its PATH.
func (w *workspace) throughPath(j job) job {
	ask := command("linkshim", "path")
	ask.path = j.path
	return j.finding(strings.TrimSpace(w.output(ask)))
}
