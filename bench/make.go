package main

// What the make shim and its hook add.

import (
	"fmt"
	"os"
	"strings"
)

func makeBuild(w *workspace) []row {
	return append(w.makeStart(), w.recipeLines()...)
}

// makeStart times a make with nothing to do, where the shim's reading of the makefile counts most.
func (w *workspace) makeStart() (rows []row) {
	for _, rules := range []int{10, 5000} {
		var text strings.Builder
		text.WriteString("NVCC = " + w.noop("nvcc") + "\nall:\n")
		for i := range rules {
			fmt.Fprintf(&text, "objects/unit%d.o: sources/unit%[1]d.cu sources/common.h\n\t$(NVCC) $(FLAGS) -c $< -o $@\n", i)
		}
		direct := w.makeOf(fmt.Sprintf("rules-%d.mk", rules), text.String())
		floor, added := w.added(manyRounds, direct, way{job: w.throughPath(direct)})
		rows = append(rows, row{fmt.Sprintf("Start of make, %d rules", rules), "`make` on PATH", added[0], floor, noTarget})
	}
	return rows
}

// recipeLines times lines that run a no-op tool by its path, and then a build with the real nvcc.
func (w *workspace) recipeLines() (rows []row) {
	const lines = 20
	repeated := func(name, line string) job {
		return w.makeOf(name, "NVCC = "+w.noop("nvcc")+"\nall: kernel.cu\n"+strings.Repeat("\t@"+line+"\n", lines))
	}
	for _, tool := range []string{"nvcc", "noop"} {
		line := w.noop(tool) + " -O2 -arch=sm_80 -c kernel.cu -o kernel.o"
		direct := repeated("direct.mk", line)
		times := w.medians(manyRounds/4, w.timed(direct), w.timed(repeated("floor.mk", w.file("floor")+" "+line)), w.timed(w.throughPath(direct)))
		rows = append(rows, row{
			fmt.Sprintf("%d lines of a recipe, %s by its path", lines, tool), "`make` on PATH",
			times[2].minus(times[0]), yardstick{"floor", times[1].minus(times[0])}, noTarget,
		})
	}
	build := w.makeOf("build.mk", "NVCC = "+w.cuda+"/bin/nvcc\n"+
		"made: made-main.o made-kernel.o ; $(NVCC) $^ -o $@\nmade-%.o: %.cu ; $(NVCC) -c $< -o $@\nmade-%.o: %.cpp ; $(NVCC) -c $< -o $@\n").with("-B")
	times := w.medians(someRounds, w.timed(build), w.timed(build.behind("linkshim", "run", "--")))
	return append(rows, row{"Make CUDA build, nvcc by its path", "`linkshim run`", times[1], yardstick{"plain build", times[0]}, noTarget})
}

func (w *workspace) makeOf(name, text string) job {
	w.check(os.WriteFile(w.file(name), []byte(text), 0o600))
	return command("make", "-f", name)
}
