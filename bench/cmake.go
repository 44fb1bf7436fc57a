package main

const buildTarget = 1.01 // times the plain build

// cmakeBuild times a build from clean. The target is finer than many machines can resolve, so a
// second plain build shows the noise.
func cmakeBuild(w *workspace) []row {
	build := func(dir string, wrapper ...string) sampler {
		w.output(command("cmake", "-G", "Ninja", "-S", ".", "-B", dir,
			"-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_ARCHITECTURES=80").behind(wrapper...))
		return w.timed(command("cmake", "--build", dir, "--clean-first").behind(wrapper...))
	}
	times := w.medians(fewRounds, build("plain"), build("shimmed", "linkshim", "run", "--"), build("control"))
	plain := yardstick{"plain build", times[0]}
	return []row{
		{"CMake CUDA build", "`linkshim run`", times[1], plain, buildTarget},
		{"CMake CUDA build", "plain again, for the noise", times[2], plain, noTarget},
	}
}
