package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
)

// A quantity is a measurement in its unit.
type quantity struct {
	value float64
	unit  string
}

func (q quantity) String() string {
	if q.value >= 100 {
		return fmt.Sprintf("%.0f %s", q.value, q.unit)
	}
	return fmt.Sprintf("%.2f %s", q.value, q.unit)
}

func (q quantity) minus(other quantity) quantity {
	return quantity{q.value - other.value, q.unit}
}

// A yardstick is what a measurement is divided by.
type yardstick struct {
	name string
	quantity
}

// noTarget marks a row that is only there to compare with.
const noTarget = 0

// A row compares one measurement with a yardstick; target is the highest ratio that is allowed.
type row struct {
	work, way string
	measured  quantity
	against   yardstick
	target    float64
}

func (r row) String() string {
	ratio := r.measured.value / r.against.value
	target, met := "", ""
	if r.target != noTarget {
		target, met = fmt.Sprint(r.target), "yes"
		switch {
		case r.against.value <= 0:
			met = "too noisy"
		case ratio > r.target:
			met = "**no**"
		}
	}
	return fmt.Sprintf("| %s | %s | %v | %s, %v | %.3f | %s | %s |",
		r.work, r.way, r.measured, r.against.name, r.against.quantity, ratio, target, met)
}

func printHeader(w *workspace) {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // Not every kernel names the model.
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		processor = string(match[1])
	}
	fmt.Printf("%s; %s, %d cores; %s; gcc %s; nvcc %s.\n\n",
		strings.TrimSpace(w.do("linkshim", "--version")), processor, runtime.NumCPU(), runtime.Version(),
		strings.TrimSpace(w.do("gcc", "-dumpfullversion")),
		regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(w.do("nvcc", "--version")))
	fmt.Println("| Work | Way | Measured | Against | Ratio | At most | Met |")
	fmt.Println("|---|---|--:|---|--:|--:|---|")
}
