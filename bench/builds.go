package main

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
