package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/harness"
	"github.com/linkshim/linkshim/test/ruletest"
)

func TestMissingDriver(t *testing.T) {
	harness.NeedAbsent(t, "libcuda.so.1")
	bench := ruletest.New(t, `stub cuda/stubs/libcuda.so.1; shared own/gpu.so f cuInit cuda/stubs/libcuda.so.1; shared own/cpu.so f`)
	bench.CheckFile(&MissingDriver, "own/gpu.so", `^advice: gpu.so needs libcuda.so.1, which comes with the NVIDIA driver`)
	bench.CheckFile(&MissingDriver, "own/cpu.so", "")
}
