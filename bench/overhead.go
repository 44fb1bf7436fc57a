package main

// The time that linkshim adds to healthy work. The tools do nothing, so that their time cannot
// drown the difference, but every file that the command names is real.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

const (
	compileTarget = 1.2 // times the floor
	linkTarget    = 1.7 // times the floor
	ccacheTarget  = 0.5 // times what ccache adds, from ccacheObjects on
	ccacheObjects = 2000
)

// A product is what a link makes.
type product struct {
	name  string
	flags []string
}

var (
	program       = product{"program", []string{"-o", "app"}}
	sharedLibrary = product{"shared library", []string{"-shared", "-o", "libgpu.so"}}
)

func hostCompile(w *workspace) []row {
	return w.overhead("Host compile", command("gcc", "-O2", "-g", "-Wall", "-DNDEBUG", "-I"+w.cuda+"/include",
		"-MD", "-MF", "main.d", "-c", "main.cpp", "-o", "main.o"), compileTarget, noTarget)
}

func nvccCompile(w *workspace) []row {
	// One real compile leaves the object and the dependency file that the shim takes note of.
	compile := command("nvcc", "-O2", "-arch=sm_80", "-MD", "-MF", "noted.d", "-c", "kernel.cu", "-o", "noted.o")
	w.output(compile)
	return w.overhead("nvcc compile", compile, noTarget, noTarget)
}

func healthyLink(made product, count int) func(*workspace) []row {
	return func(w *workspace) []row {
		work := fmt.Sprintf("Healthy link, %s, %d objects", made.name, count)
		inputs := command(w.objects(count)...).with(w.libraries(), "-lcudart").with(made.flags...)
		link := inputs.behind("g++")
		w.output(link) // The shim inspects the output, which the no-op tools leave in place.

		var againstCcache float64
		if count >= ccacheObjects {
			againstCcache = ccacheTarget
		}
		var rows []row
		for _, direct := range []job{link, inputs.behind("nvcc", "-cudart", "shared"), w.linkerLine(link)} {
			rows = append(rows, w.overhead(work, direct, linkTarget, againstCcache)...)
		}
		return rows
	}
}

// overhead times each way into a no-op tool, and ccache in the same place.
func (w *workspace) overhead(work string, direct job, target, againstCcache float64) []row {
	direct = direct.finding(w.noop(""))
	tool, shim := direct.argv[0], "ld-shim"
	if tool == "nvcc" {
		shim = "nvcc-shim"
	}
	ways := []way{
		{"`ccache " + tool + "`", direct.behind("ccache")},
		{"`" + tool + "` on PATH", w.throughPath(direct)},
		{"`" + shim + " " + tool + "`", direct.behind(shim)},
	}
	floor, added := w.added(manyRounds, direct, ways...)
	ccache := yardstick{"ccache", added[0]}
	rows := []row{{work, ways[0].name, added[0], floor, noTarget}}
	for i := 1; i < len(ways); i++ {
		rows = append(rows, row{work, ways[i].name, added[i], floor, target})
		if againstCcache != noTarget {
			rows = append(rows, row{work, ways[i].name, added[i], ccache, againstCcache})
		}
	}
	return rows
}

// linkerLine returns the call of ld that gcc makes for a link, with the variables that gcc sets.
func (w *workspace) linkerLine(link job) job {
	var ld job
	for line := range strings.Lines(w.output(link.with("-###"))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "COLLECT_") {
			ld.env = append(ld.env, line)
		} else if strings.Contains(line, "/collect2 ") {
			words, err := shellquote.Split(line)
			w.check(err)
			ld.argv = slices.Concat([]string{"ld"}, words[1:])
		}
	}
	if ld.argv == nil {
		w.check(errors.New("g++ -### shows no call of collect2"))
	}
	return ld
}
