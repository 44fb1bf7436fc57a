package toolchain

import (
	"fmt"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
)

// HowToInstall returns the commands that install one of NVIDIA's libraries, with its headers, for a
// release of CUDA if that is known.
func HowToInstall(library string, release dotted.Version) string {
	name := strings.ToLower(Family(library))
	for _, whole := range []string{"cublas", "cudnn", "cusolver", "npp", "nvrtc"} { // each package holds several
		if strings.HasPrefix(name, whole) {
			name = whole
		}
	}
	parts := map[string]string{"cudart": "cudart", "cudadevrt": "cudart", "cuda": "driver", "nvidia-ml": "nvml", "nvrtc": "nvrtc", "cupti": "cupti"}
	pack := "lib" + name + "-dev"
	if part := parts[name]; part != "" {
		pack = "cuda-" + part + "-dev"
	}
	conda := pack
	switch {
	case name == "nccl" || name == "cutensor":
		conda = name
	case Family(library) != library:
		conda = strings.TrimSuffix(pack, "-dev") + "-static"
	}
	switch {
	case name == "cudnn" && release.IsKnown():
		pack = fmt.Sprintf("libcudnn9-dev-cuda-%d", release.Major())
	case len(release) == 2 && !IsSeparate(library):
		pack += fmt.Sprintf("-%d-%d", release[0], release[1])
	}
	if len(release) == 1 && !IsSeparate(library) { // apt needs a minor, and every major has this one
		pack += fmt.Sprintf("-%d-0", release.Major())
	}
	if release.IsKnown() {
		conda += " cuda-version=" + release.String()
	}
	return fmt.Sprintf("apt-get install %s (from NVIDIA's repository), or conda install -c conda-forge %s", pack, conda)
}

// HowToInstallTarget tells how to get the toolkit's headers and libraries for another processor.
func HowToInstallTarget(target Target) string {
	name := strings.Replace(target.String(), "aarch64", "sbsa", 1)
	return fmt.Sprintf("install the toolkit's cross target, cuda-cross-%s in NVIDIA's repository, and use its folder targets/%[1]s-linux", name)
}
