package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestDriverMismatch(t *testing.T) {
	bench := ruletest.New(t, `shared compat/libcuda.so.1 cuInit; shared app.so f cuInit compat/libcuda.so.1
		mv compat/libcuda.so.{1,570.1}; ln -s libcuda.so.570.1 compat/libcuda.so.1
		smi() { printf '#!/bin/sh\necho "%s"\n' "$2" | install -D /dev/stdin "$1/nvidia-smi"; }
		smi newer '9.0, 580.65, GPU-1, NVIDIA H100'; smi older '9.0, 535.1, GPU-1, NVIDIA H100'
		smi same '8.9, 570.1, GPU-1, NVIDIA GeForce'
		smi geforce '8.9, 535.1, GPU-1, NVIDIA GeForce RTX 4090'; smi jetson '8.7, 580.4.0, GPU-1, Orin'`)
	for machine, want := range map[string]string{"newer": "error 803", "geforce": "error 804", "older": "", "same": "", "jetson": ""} {
		bench.CheckFile(&DriverMismatch, "app.so", want, "LD_LIBRARY_PATH=compat", "PATH="+bench.Path(machine))
	}
}
