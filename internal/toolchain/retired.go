package toolchain

import (
	"fmt"
	"strings"
)

// Retirement is a library that CUDA no longer ships.
type Retirement struct {
	Library string
	Release string // the first without it
	Instead string
	prefix  string // how the names that it defined begin, if they have a prefix of their own
}

// retirements lists a later library after an earlier one with the same prefix.
var retirements = [...]Retirement{
	{"nvToolsExt", "12.9", "include <nvtx3/nvToolsExt.h>: NVTX 3 is header-only and needs no library", "nvtx"},
	{"cublas_device", "10.0", "call cuBLAS from the host", ""},
	{"nppi", "9.0", "link its parts, such as nppig and nppicc", "nppi"},
	{"nppicom", "11.0", "use nvJPEG for JPEG coding", "nppi"},
	{"nvgraph", "11.0", "use cuGraph", "nvgraph"},
}

// RetirementOf returns the retirement of -lname, or nil.
func RetirementOf(name string) *Retirement {
	return lastRetirement(func(r *Retirement) bool { return r.Library == Family(name) })
}

// RetirementWith returns the last retired library whose symbols were named like this one, or nil.
func RetirementWith(symbol string) *Retirement {
	return lastRetirement(func(r *Retirement) bool { return r.MayHaveDefined(symbol) })
}

func lastRetirement(wanted func(*Retirement) bool) (found *Retirement) {
	for i := range retirements {
		if wanted(&retirements[i]) {
			found = &retirements[i]
		}
	}
	return found
}

// MayHaveDefined reports whether the library's symbols were named like this one.
func (r *Retirement) MayHaveDefined(symbol string) bool {
	return r.prefix != "" && strings.HasPrefix(symbol, r.prefix)
}

func (r *Retirement) String() string {
	return fmt.Sprintf("lib%s was removed in CUDA %s", r.Library, r.Release)
}
