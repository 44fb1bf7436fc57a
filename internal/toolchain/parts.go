package toolchain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

// Part is a package of the toolkit, and a header by which it shows.
type Part struct {
	Header  string
	Package string // in conda-forge, and with the release in NVIDIA's repository
	Extra   string // of pip's cuda-toolkit
}

// CompilerParts returns what every CUDA compile needs. The first is the compiler itself.
func CompilerParts() []Part {
	return []Part{
		{"crt/host_config.h", "cuda-nvcc", "nvcc,crt,nvvm"},
		{"cuda_runtime.h", "cuda-cudart-dev", "cudart"},
		{RuntimeHeader, "cuda-cudart-dev", "cudart"},
		{"cuda.h", "cuda-cudart-dev", "cudart"},
		{"nv/target", "cuda-cccl", "cccl"},
		{"thrust/complex.h", "cuda-cccl", "cccl"},
	}
}

// TorchParts returns CompilerParts, and the libraries whose headers PyTorch's own include.
func TorchParts() []Part {
	return append(CompilerParts(),
		Part{"cublas_v2.h", "libcublas-dev", "cublas"},
		Part{"cusparse.h", "libcusparse-dev", "cusparse"},
		Part{"cusolverDn.h", "libcusolver-dev", "cusolver"})
}

// IsForTorch reports whether a compiler's words are those of PyTorch's extension builder.
func IsForTorch(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-DTORCH_EXTENSION_NAME") })
}

func (t *Toolkit) Lacks(parts []Part) []Part {
	return lists.Filter(parts, func(p Part) bool { return t.FolderWith(p.Header) == "" })
}

// InstallParts returns one command that installs parts of a release, by the package manager that owns root.
func InstallParts(parts []Part, release dotted.Version, root string) string {
	packages := lists.Distinct(lists.Map(parts, func(p Part) string { return p.Package }))
	switch prefix := fspath.NearestWith(root, "conda-meta"); {
	case filepath.Base(filepath.Dir(root)) == "nvidia":
		extras := lists.Distinct(lists.Map(parts, func(p Part) string { return p.Extra }))
		return fmt.Sprintf("pip install 'cuda-toolkit[%s]==%s.*'", strings.Join(extras, ","), release)
	case prefix != "" && release.Major() < 12: // it was one package then
		return fmt.Sprintf("conda install -c conda-forge cudatoolkit-dev=%s -p %s", release, quote.Words(prefix))
	case prefix != "":
		const install = "conda install -c conda-forge %s cuda-version=%s -p %s"
		return fmt.Sprintf(install, strings.Join(packages, " "), release, quote.Words(prefix))
	}
	suffix := "-" + strings.ReplaceAll(release.String(), ".", "-")
	return "apt-get install " + strings.Join(packages, suffix+" ") + suffix + "  # from NVIDIA's repository"
}

// ReleaseIn returns the release that the answer to nvcc --version gives.
func ReleaseIn(answer string) dotted.Version { return dotted.After(answer, "release ") }

// NvccOfTorch returns the nvcc that PyTorch's extension builder runs, whether or not it exists.
// It is "" if PyTorch finds no toolkit.
func NvccOfTorch(getenv func(string) string) string {
	if home := cmp.Or(getenv("CUDA_HOME"), getenv("CUDA_PATH")); home != "" {
		return filepath.Join(home, "bin", "nvcc")
	}
	if nvcc := fspath.FirstOnPath("nvcc", getenv("PATH")); nvcc != "" || !fspath.Exists("/usr/local/cuda") {
		return nvcc
	}
	return "/usr/local/cuda/bin/nvcc"
}
