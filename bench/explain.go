package main

import (
	"path/filepath"
	"strings"
)

// Each form of explain, against what people would run in its place.

const explainTarget = 0.5 // times ldd -r

func explainFiles(w *workspace) []row {
	w.output(w.runtimeLink(30).with("-lcudart", "-Wl,-rpath,"+w.cuda+"/lib64"))
	torch := w.inCheckout("test/toolchains", "pytorch")
	modules, _ := filepath.Glob(torch + "/lib/python3.13/site-packages/torch/_C.*.so")
	explain := command("linkshim", "explain").wanting(diagnoses)
	compare := func(way string, rounds int, ours job, name string, theirs job, target float64) row {
		times := w.medians(rounds, w.timed(ours), w.timed(theirs))
		return row{"`linkshim explain`", way, times[0], yardstick{name, times[1]}, target}
	}
	python := command(torch+"/bin/python", "-c", "import torch")
	// A wheel of real libraries, as large as a small framework's.
	w.do("sh", "-c", `mkdir -p wheel/torch && cp -L "$1"/lib/libtorch_cpu.so "$2" wheel/torch &&
		cd wheel && "$1"/bin/python -m zipfile -c ../torch.whl torch`, "sh", torch, modules[0])
	w.writeLog("build.log", 256<<20)
	return []row{
		compare("a small CUDA program", manyRounds, explain.with("app"), "`ldd -r`", command("ldd", "-r", "app"), noTarget),
		compare("PyTorch's main module", someRounds, explain.with(modules[0]), "`ldd -r`", command("ldd", "-r", modules[0]), explainTarget),
		compare("`-- python -c 'import torch'`", fewRounds, python.behind("linkshim", "explain", "--"), "the import", python, noTarget),
		compare("a wheel of PyTorch's libraries", fewRounds, explain.with("torch.whl"), "unpacking it",
			command(torch+"/bin/python", "-m", "zipfile", "-e", "torch.whl", "unpacked"), noTarget),
		compare("a log of 256 MiB", fewRounds, explain.with("build.log"), "`grep -cE`",
			command("grep", "-cE", "error:|fatal|undefined", "build.log"), noTarget),
	}
}

// writeLog writes the commands of a long build, and one error at its end.
func (w *workspace) writeLog(name string, size int) {
	const line = "#12 3.141 [ 42%] /usr/local/cuda/bin/nvcc -forward-unknown-to-host-compiler -I/src/include -O3 " +
		"-Werror=cross-execution-space-call " +
		"--generate-code=arch=compute_80,code=[compute_80,sm_80] -c /src/kernels/attention.cu -o CMakeFiles/gpu.dir/attention.cu.o\n"
	w.write(name, strings.Repeat(line, size/len(line))+"nvcc fatal   : Unsupported gpu architecture 'compute_70'\n")
}
