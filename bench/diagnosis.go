package main

// What the shim itself spends on finding a missing library among many objects.

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	diagnosisTarget = 0.25 // times the link
	growthTarget    = 12   // for ten times the input
)

var memoryLimit = yardstick{"limit", quantity{100, "MB"}}

func diagnosis(w *workspace) []row {
	w.do("g++", "-I"+w.cuda+"/include", "-c", "blas.cpp")
	w.check(os.Mkdir(w.file("stopwatch"), 0o700))
	w.do("gcc", "-O2", "-static", "stopwatch.c", "-o", "stopwatch/g++",
		"-DTOOL="+strconv.Quote(w.resolve(command("g++"))), "-DLOG="+strconv.Quote(w.file("links")))

	link := func(count int) job {
		return command("g++").with(w.objects(count-1)...).with("blas.o", w.libraries(), "-lcudart", "-o", "app")
	}
	shimmed := func(link job) job {
		return link.behind("ld-shim").finding(w.file("stopwatch")).wanting(repairs)
	}
	small, large := link(1000), link(10000)
	times := w.medians(fewRounds,
		w.ownTime(shimmed(small)), w.timed(small.with("-lcublas")),
		w.ownTime(shimmed(large)), w.timed(large.with("-lcublas")))

	const way = "`ld-shim g++`"
	return []row{
		{"Diagnosis of 1000 objects, own time", way, times[0], yardstick{"the link", times[1]}, noTarget},
		{"Diagnosis of 10000 objects, own time", way, times[2], yardstick{"the link", times[3]}, diagnosisTarget},
		{"Diagnosis of 10000 objects, own time", way, times[2], yardstick{"1000 objects", times[0]}, growthTarget},
		{"Diagnosis of 1000 objects, own memory", way, w.ownMemory(shimmed(small)), memoryLimit, noTarget},
		{"Diagnosis of 10000 objects, own memory", way, w.ownMemory(shimmed(large)), memoryLimit, 1},
	}
}

// ownTime samples a job's wall time less the links inside it, which the stopwatch logs. Links that
// were timed apart would vary by more than the shim takes.
func (w *workspace) ownTime(j job) sampler {
	return func() time.Duration {
		w.check(os.RemoveAll(w.file("links")))
		own, _ := w.run(j, nil)
		for nanoseconds := range strings.FieldsSeq(string(w.read("links"))) {
			link, err := time.ParseDuration(nanoseconds + "ns")
			w.check(err)
			own -= link
		}
		return own
	}
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// ownMemory returns the peak resident size of the job's first process. wait4 would report the
// linker's, so this polls the kernel's high-water mark until the process has ended.
func (w *workspace) ownMemory(j job) quantity {
	var peak float64
	w.run(j, func(pid int) {
		for {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			w.check(err)
			match := peakResident.FindSubmatch(status)
			if match == nil {
				return
			}
			kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
			w.check(err)
			peak = max(peak, kibibytes*1024/1e6)
			time.Sleep(time.Millisecond)
		}
	})
	return quantity{peak, "MB"}
}
