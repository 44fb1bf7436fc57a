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

// targets is the most that each kind of way in may add.
type targets struct {
	activated, named float64 // times the floor
	againstCcache    float64 // times what ccache adds
}

// ccacheObjects is the size from which a link is compared with ccache.
const ccacheObjects = 2000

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
	compile := command("gcc", "-O2", "-g", "-Wall", "-DNDEBUG", "-MD", "-MF", "main.d", "-c", "main.cpp", "-o", "main.o")
	return append(
		w.overhead("Host compile", compile, targets{activated: 0.15, named: 1.2}),
		w.overhead("Host compile with CUDA's headers", compile.with("-I"+w.cuda+"/include"), targets{})...)
}

func nvccCompile(w *workspace) []row {
	// One real compile leaves the object and the dependency file that the shim records.
	compile := command("nvcc", "-O2", "-arch=sm_80", "-MD", "-MF", "recorded.d", "-c", "kernel.cu", "-o", "recorded.o")
	w.output(compile)
	return w.overhead("nvcc compile", compile, targets{activated: 2.6})
}

func healthyLink(made product, count int) func(*workspace) []row {
	return func(w *workspace) []row {
		work := fmt.Sprintf("Healthy link, %s, %d objects", made.name, count)
		inputs := command(w.objects(count)...).with(w.libraries(), "-lcudart").with(made.flags...)
		link := inputs.behind("g++")
		w.output(link) // The shim inspects the output, which the no-op tools leave in place.

		most := targets{activated: 2.2, named: 1.7}
		if count >= ccacheObjects {
			most.againstCcache = 0.5
		}
		var rows []row
		for _, direct := range []job{link, inputs.behind("nvcc", "-cudart", "shared"), w.linkerLine(link)} {
			rows = append(rows, w.overhead(work, direct, most)...)
		}
		return rows
	}
}

// clangLink uses the real clang, because what the hook costs there is a second load of LLVM.
func clangLink(w *workspace) []row {
	link := command("clang++", "--ld-path="+w.noop("ld")).with(w.objects(30)...).with(w.libraries(), "-lcudart", "-o", "app")
	w.output(command("g++").with(link.argv[2:]...))
	return w.againstFloor("Healthy link by the real clang", manyRounds/4, noTarget, link,
		way{"activated", w.activated(link)}, way{"`ld-shim clang++`", link.behind("ld-shim")})
}

// overhead times each way into a no-op tool, and ccache in the same place.
func (w *workspace) overhead(work string, direct job, most targets) []row {
	direct = direct.finding(w.noop(""))
	tool, shim := direct.argv[0], "ld-shim"
	if tool == "nvcc" {
		shim = "nvcc-shim"
	}
	ways := []way{
		{"`ccache " + tool + "`", direct.behind("ccache")},
		{"`" + tool + "`, activated", w.activated(direct)},
		{"`" + tool + "` on PATH", w.throughPath(direct)},
		{"`" + shim + " " + tool + "`", direct.behind(shim)},
	}
	floor, added := w.added(manyRounds, direct, ways...)
	ccache := yardstick{"ccache", added[0]}
	rows := []row{{work, ways[0].name, added[0], floor, noTarget}}
	for i, target := range []float64{most.activated, most.named, most.named} {
		name, cost := ways[i+1].name, added[i+1]
		rows = append(rows, row{work, name, cost, floor, target})
		if most.againstCcache != noTarget {
			rows = append(rows, row{work, name, cost, ccache, most.againstCcache})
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
