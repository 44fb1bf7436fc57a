// Package property builds generated projects under linkshim, with the hand fix as the oracle.
package property

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/test/harness"
)

var (
	projects  = flag.Int("projects", 6, "how many projects to generate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first project")
)

func TestMain(m *testing.M) { harness.Main(m) }

// Each project gives the hand-fixed program's output and kernels, or fails with an explanation.
func TestRepairEqualsHandFix(t *testing.T) {
	harness.Need(t, "make", "/usr/bin/g++")
	for i := range uint64(*projects) {
		t.Run(fmt.Sprint("seed", *firstSeed+i), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(*firstSeed+i, 0))
			p := generate(r)
			t.Logf("faults %q, with %q", p.faults, p.describe)
			judge(t, p, pick(r, harness.Activated, harness.OnPath))
		})
	}
}

const cleanBuild = `rm -f ./*.o app feature; make "$@"`

func judge(t *testing.T, p *project, way harness.Mode) {
	box := harness.New(t)
	box.UseToolkit(t, harness.Toolkit(t, p.cuda))
	for name, text := range p.files {
		box.Write(t, name, text)
	}
	if slices.Contains(p.faults, "compiler") {
		harness.Toolchain(t, "gcc14")
		box.MustRun(t, harness.Plain, "default_gcc gcc14")
		box.PrependPath(box.Path("default"))
	}
	box.MustRun(t, harness.Plain, cleanBuild, p.fixed...)
	want := inspect(t, box)

	build := box.Run(t, way, cleanBuild, p.broken...)
	if !build.OK() && strings.Contains(build.Output, "fix: configure again") {
		t.Log("configured again")
		build = box.Run(t, way, cleanBuild, p.broken...)
	}
	if !build.OK() {
		if _, shim := build.Split(); !strings.Contains(shim, "fix: ") || strings.Contains(shim, "fix: configure again") {
			t.Fatalf("the build fails with no explanation: %s", build)
		}
		t.Logf("explained: %s", regexp.MustCompile(`.*\n *fix: `).FindString(build.Output))
		return
	}
	t.Log("repaired")
	got := inspect(t, box)
	if got.output != want.output {
		t.Errorf("the program prints %q, and the hand-fixed one %q: %s", got.output, want.output, build)
	}
	for _, number := range []int{75, 80, 86, 90, 120} {
		arch := gpu.Arch{Number: number}
		if gpu.AnyRunsOn(want.working, arch) && !gpu.AnyRunsOn(got.working, arch) {
			t.Errorf("the kernel works on %s only with the hand fix: %s", arch.Name(), build)
		}
		if gpu.AnyRunsOn(got.empty, arch) && !gpu.AnyRunsOn(want.empty, arch) {
			t.Errorf("the kernel is empty on %s: %s", arch.Name(), build)
		}
	}
}

// program is what a built project does.
type program struct {
	output         string
	working, empty []gpu.Code // the images with the kernel, by whether it does its work there
}

var archLine = regexp.MustCompile(`arch = (sm_\w+)`)

func inspect(t *testing.T, box *harness.Sandbox) (p program) {
	t.Helper()
	p.output = box.MustRun(t, harness.Plain, "./app").Output
	dump := box.MustRun(t, harness.Plain, `"$1/bin/cuobjdump" -elf -ptx app`, harness.Toolchain(t, "cuda12.9")).Output
	for _, image := range strings.Split(dump, "\nFatbin ")[1:] {
		if !strings.Contains(image, "answer") {
			continue
		}
		code := gpu.Code{Arch: gpu.ParseArch(archLine.FindStringSubmatch(image)[1]), IsPTX: strings.HasPrefix(image, "ptx")}
		if strings.Contains(image, "_Z4work") {
			p.working = append(p.working, code)
		} else {
			p.empty = append(p.empty, code)
		}
	}
	if len(p.working)+len(p.empty) == 0 {
		t.Fatalf("the program has no kernel:\n%s", dump)
	}
	return p
}
