package main

// Repaired links against their fixes by hand, with real tools.

const repairTarget = 1.15 // times the fix by hand

// staticLink is a link that linkshim repairs before its first run.
func (w *workspace) staticLink(count int) job {
	return command("g++", "-static").with(w.objects(count)...).with(w.cuda+"/lib64/libcudart.so", "-o", "app")
}

// runtimeLink is a link that names no CUDA runtime.
func (w *workspace) runtimeLink(count int) job {
	return command("g++").with(w.objects(count)...).with(w.libraries(), "-o", "app")
}

func repairStatic(w *workspace) []row {
	broken := w.staticLink(30)
	w.output(broken.wanting(fails))
	// Like the repair, the fix by hand keeps the compiler's runtimes static.
	byHand := command("g++", "-static-libgcc", "-static-libstdc++").with(broken.argv[2:]...)
	times := w.medians(someRounds, w.timed(w.activated(broken).wanting(repairs)), w.timed(byHand))
	return []row{{"`-static`, repaired before the run", "activated", times[0], yardstick{"by hand", times[1]}, repairTarget}}
}

func repairRuntime(w *workspace) []row {
	broken := w.runtimeLink(30)
	return w.afterFirstRun("Missing runtime", broken, broken.with("-lcudart_static"))
}

func repairDeviceLink(w *workspace) []row {
	w.do("nvcc", "-arch=sm_80", "-dc", "caller.cu", "callee.cu")
	broken := command("g++", "main.o", "caller.o", "callee.o", w.libraries(), "-lcudart", "-o", "app")
	return w.afterFirstRun("Missing device link", broken,
		command("nvcc", "-arch=sm_80", "-dlink", "caller.o", "callee.o", "-o", "dlink.o"), broken.with("dlink.o"))
}

func repairPIC(w *workspace) []row {
	compile := command("nvcc", "-arch=sm_80", "-c", "kernel.cu", "-o")
	link := func(object string) job {
		return command("g++", "-shared", object, w.libraries(), "-lcudart", "-o", "libgpu.so")
	}
	w.output(w.activated(compile.with("fixed-address.o")))
	return w.afterFirstRun("Object without `-fPIC`", link("fixed-address.o"),
		compile.with("pic.o", "-Xcompiler", "-fPIC"), link("pic.o"))
}

// afterFirstRun compares a repair, less the failed run that it starts with, to the steps of the fix by hand.
func (w *workspace) afterFirstRun(fault string, broken job, byHand ...job) []row {
	times := w.medians(someRounds,
		w.timed(w.activated(broken).wanting(repairs)), w.timed(broken.wanting(fails)), w.timed(byHand...))
	return []row{{
		fault + ", repaired, less the first run", "activated",
		times[0].minus(times[1]), yardstick{"by hand", times[2]}, repairTarget,
	}}
}
