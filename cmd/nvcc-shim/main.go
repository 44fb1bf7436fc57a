// Command nvcc-shim runs a compiler or linker, and repairs what is provably wrong with a CUDA build.
// It takes the tool from the name that it is called by, or from its first word; with neither, it is nvcc.
package main

import (
	"os"

	"github.com/linkshim/linkshim/internal/shim"
)

func main() { shim.Main(os.Args, "nvcc") }
