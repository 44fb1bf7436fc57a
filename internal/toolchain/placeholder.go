package toolchain

import (
	"slices"
	"strings"
)

// notFound ends the value that CMake gives a library that it did not find.
const notFound = "-NOTFOUND"

// IsPlaceholder reports whether -lname is what CMake leaves behind for a library that it did not find.
func IsPlaceholder(name string) bool {
	return strings.HasSuffix(name, notFound) || strings.Contains(name, "::")
}

// PlaceholderFor returns the library of NVIDIA's that a build system's placeholder stands for. It
// is empty for any other name.
func PlaceholderFor(name string) string {
	_, library, isOpenCVs := strings.Cut(name, "dep_")
	if !isOpenCVs {
		if !IsPlaceholder(name) {
			return ""
		}
		library = name
	}
	library = strings.ToLower(strings.TrimSuffix(library, notFound))
	for _, suffix := range []string{"_library", "_libraries", "_lib"} {
		library = strings.TrimSuffix(library, suffix)
	}
	for _, prefix := range []string{"cuda::", "cudatoolkit_", "cuda_"} {
		library = strings.TrimPrefix(library, prefix)
	}
	if cmakeName := map[string]string{"driver": "cuda", "nvml": "nvidia-ml", "nvtx3": "nvToolsExt"}[library]; cmakeName != "" {
		return cmakeName
	}
	known := slices.Clone(families[:])
	for _, r := range retirements {
		known = append(known, r.Library)
	}
	if at := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, Family(library)) }); at >= 0 {
		return known[at] + strings.TrimPrefix(library, Family(library))
	}
	if IsCUDA(library) {
		return library
	}
	return ""
}
