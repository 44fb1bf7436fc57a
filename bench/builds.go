package main

import (
	"os"
	"path/filepath"
)

// Whole builds, from clean.

const buildTarget = 1.005 // times the plain build

func cmakeBuild(w *workspace) []row {
	w.do("cmake", "-G", "Ninja", "-S", ".", "-B", "out", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_ARCHITECTURES=80")
	return w.wholeBuild("CMake CUDA build", command("cmake", "--build", "out", "--clean-first"))
}

func makeBuild(w *workspace) []row {
	w.write("build.mk", "NVCC = "+w.cuda+"/bin/nvcc\n"+
		"made: made-main.o made-kernel.o ; $(NVCC) $^ -o $@\n"+
		"made-%.o: %.cu ; $(NVCC) -c $< -o $@\n"+
		"made-%.o: %.cpp ; g++ -c $< -o $@\n")
	return w.wholeBuild("Make CUDA build, nvcc by its path", command("make", "-B", "-f", "build.mk"))
}

// wholeBuild also times a second plain build, because the target is finer than many machines can resolve.
func (w *workspace) wholeBuild(work string, build job) []row {
	times := w.medians(someRounds, w.timed(build), w.timed(build.behind("linkshim", "run", "--")), w.timed(build))
	plain := yardstick{"plain build", times[0]}
	return []row{
		{work, "`linkshim run`", times[1], plain, buildTarget},
		{work, "plain again, for the noise", times[2], plain, noTarget},
	}
}

// repairedBuilds times builds in which every nvcc step is repaired, against the same builds fixed by hand.
func repairedBuilds(w *workspace) []row {
	w.write("old.mk", "old: old-main.o old-kernel.o old-callee.o ; $(NVCC) $(FLAGS) $^ -o $@\n"+
		"old-%.o: %.cu ; $(NVCC) $(FLAGS) -c $< -o $@\n"+
		"old-%.o: %.cpp ; g++ -c $< -o $@\n")
	build := func(release, flags string) job {
		return command("make", "-B", "-f", "old.mk", "NVCC="+w.inCheckout("test/toolchains", release)+"/bin/nvcc", "FLAGS="+flags)
	}
	compare := func(work string, broken, byHand job) row {
		times := w.medians(fewRounds, w.timed(broken.behind("linkshim", "run", "--").wanting(repairs)), w.timed(byHand))
		return row{work, "`linkshim run`", times[0], yardstick{"by hand", times[1]}, repairTarget}
	}
	tooNew := w.file("too-new")
	w.check(os.MkdirAll(tooNew, 0o700))
	for _, tool := range []string{"gcc", "g++"} {
		w.check(os.Symlink(w.inCheckout("test/toolchains", "gcc14")+"/bin/x86_64-conda-linux-gnu-"+tool, filepath.Join(tooNew, tool)))
	}
	return []row{
		compare("Make build with a retired architecture", build("cuda13.0", "-arch=sm_52"), build("cuda13.0", "-arch=sm_75")),
		compare("Make build with an absent host compiler", build("cuda13.0", "-ccbin g++-4.8"), build("cuda13.0", "")),
		compare("Make build with a gcc that is too new",
			build("cuda12.1", "").finding(tooNew), build("cuda12.1", "-ccbin g++-12").finding(tooNew)),
	}
}
