package device

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestForeignDeviceRuntime(t *testing.T) {
	bench := ruletest.New(t, `toolkit own 12.1; toolkit other 12.9; archive own/lib64/libcudadevrt.a f; archive other/lib64/libcudadevrt.a f
		toolkit bare 12.1`)
	bench.Check(&ForeignDeviceRuntime,
		ruletest.Case{Line: `own/bin/nvcc a.o -Lother/lib64`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit", Want: `=> a.o -L\S+/lib -Lother/lib64$`},
		ruletest.Case{Line: `own/bin/nvcc a.o other/lib64/libcudadevrt.a`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit", Want: `=> a.o own/lib64/libcudadevrt.a$`},
		ruletest.Case{Line: `own/bin/nvcc a.o`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit"},
		ruletest.Case{Line: `own/bin/nvcc a.o -Lother/lib64 other/lib64/libcudadevrt.a`, Messages: "nvlink fatal: other"},
		ruletest.Case{Line: `own/bin/nvcc a.o -Lother/lib64`, Messages: "collect2: libcudadevrt.a"},
		ruletest.Case{Line: `own/bin/nvcc a.o -L. other/lib64/libcudadevrt.a`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit", Want: `=> a.o -L. own/lib64/libcudadevrt.a$`},
		ruletest.Case{Line: `bare/bin/nvcc a.o -Lother/lib64`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit"},
		ruletest.Case{Line: `absent/nvcc a.o -Lother/lib64`, Messages: "nvlink fatal: libcudadevrt.a newer than toolkit"},
	)
}
