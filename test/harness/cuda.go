package harness

import "testing"

// Links of the objects that NewWithRuntimeUser makes.
const (
	HealthyLink = `gcc main.o runtime.o -L"$CUDA/lib64" -lcudart -o app`
	BrokenLink  = `gcc main.o runtime.o -L"$CUDA/lib64" -o app`
)

// NewWithRuntimeUser returns a sandbox with a toolkit, and main.o and runtime.o, which need the CUDA runtime.
func NewWithRuntimeUser(t *testing.T) *Sandbox {
	t.Helper()
	Need(t, "gcc", "g++")
	box := New(t)
	box.UseToolkit(t, Toolkit(t, ""))
	box.MustRun(t, Plain, `use main.c runtime.c; gcc -fPIC -I"$CUDA/include" -c main.c runtime.c`)
	return box
}
