package sources

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestFrameworkMismatch(t *testing.T) {
	bench := ruletest.New(t, `shared libcore.so '_ZN4core4pickEa _ZN4core5Fault4codeEv'; shared libcore_cuda.so g
		module() { shared $1.so f $2 libcore.so "${@:3}" -Wl,-rpath,'$ORIGIN'; }
		module parameter _ZN4core4pickEi; module member _ZN4core5Fault4textEv; module other _ZN5other4pickEi; module gpu g libcore_cuda.so
		rm libcore_cuda.so`)
	bench.CheckFile(&FrameworkMismatch, "parameter.so", `needs core::pick\(int\), and \S*libcore.so has core::pick\(signed char\)`)
	bench.CheckFile(&FrameworkMismatch, "member.so", `which holds core::Fault, lacks it`)
	bench.CheckFile(&FrameworkMismatch, "gpu.so", `built without CUDA`)
	bench.CheckFile(&FrameworkMismatch, "other.so", "")
}
