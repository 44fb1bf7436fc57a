package doctor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/toolchain"
)

func (d *doctor) toolkits(forced string) []*toolchain.Toolkit {
	toolkits := d.machine.InstalledToolkits(toolchain.HostTarget())
	for _, t := range toolkits {
		d.tell("toolkit", "%s (%s)", t, t.Source)
	}
	if len(toolkits) == 0 && forced == "" {
		d.problem("toolkit", `export PATH="/path/to/cuda/bin:$PATH"`, "none on PATH, in CUDA_HOME or in a usual place; only a link's own -L folders can supply libraries")
	}
	if rival := toolchain.Rival(toolkits); rival != nil {
		d.problem("toolkit", "export LINKSHIM_CUDA="+quote.Words(toolkits[0].Root),
			"there are two CUDA majors, %d and %d, so a link that points to neither is not repaired", toolkits[0].Version.Major(), rival.Version.Major())
	}
	return toolkits
}

func (d *doctor) driver(toolkits []*toolchain.Toolkit) {
	libraryPath := filepath.SplitList(d.env.Get("LD_LIBRARY_PATH"))
	for _, dir := range slices.Concat(libraryPath, toolchain.LoaderDirs("", toolchain.HostTarget())) {
		switch path := fspath.InDir(dir, toolchain.DriverSoname); {
		case !fspath.Exists(path):
			continue
		case !toolchain.IsStub(objfile.NewCache(), path):
			d.tell("driver", "%s", fspath.Resolved(path))
		case slices.Contains(libraryPath, dir):
			others := slices.DeleteFunc(libraryPath, func(other string) bool { return other == dir })
			d.problem("driver", "export LD_LIBRARY_PATH="+quote.Words(strings.Join(others, ":")), "%s is a stub, and hides any real driver", path)
		default:
			d.problem("driver", quote.Words("rm", path), "%s is a stub, and hides any real driver", path)
		}
		return
	}
	for _, t := range toolkits {
		if stub := t.Library("cuda"); stub != nil {
			d.tell("driver", "not installed; links use the stub %s", stub.Path)
			return
		}
	}
	if len(toolkits) > 0 {
		d.problem("driver", "conda install -c conda-forge cuda-driver-dev  # or your distribution's cuda-driver-dev", "there is neither a driver nor a stub, so -lcuda cannot be linked")
	}
}

func (d *doctor) hostCompilers(toolkits []*toolchain.Toolkit) {
	name := "gcc"
	nvcc, _ := command.Parse(command.Tool{Grammar: command.Nvcc}, nil, d.env.Get)
	if nvcc != nil && link.ChosenHostCompiler(nvcc) != "" {
		name = link.HostCompiler(nvcc)
	}
	version := dotted.Parse(d.ask(name, "-dumpversion")).Major()
	if version == 0 {
		d.problem("compiler", "apt-get install g++", "nvcc's host compiler, %s, is not installed", name)
		return
	}
	d.tell("compiler", "nvcc uses %s, version %d", name, version)
	for _, t := range toolkits {
		newest := toolchain.GCC.NewestIn(t.Header(toolchain.CompilerLimitHeader))
		if newest == 0 || strings.Contains(name, "clang") {
			continue
		}
		if version <= newest {
			d.tell("compiler", "it fits CUDA %s, which takes gcc up to %d", t.Version, newest)
		} else if fitting, found := d.machine.NewestHostCompiler(toolchain.GCC, 0, newest); found {
			d.problem("compiler", "export NVCC_APPEND_FLAGS="+quote.Words("-ccbin "+fitting.Name), "CUDA %s takes gcc up to %d; %s fits", t.Version, newest, fitting.Name)
		} else {
			d.problem("compiler", fmt.Sprintf("apt-get install g++-%d", newest), "CUDA %s takes gcc up to %d, and no such is installed", t.Version, newest)
		}
	}
}

func (d *doctor) linker() {
	version := d.ask("ld", "--version")
	if version == "" {
		d.problem("linker", "apt-get install binutils", "there is no ld on PATH")
		return
	}
	others := slices.DeleteFunc([]string{"ld.bfd", "ld.gold", "ld.lld", "ld.mold"}, func(name string) bool {
		return len(fspath.OnPath(name, activate.SearchPath(d.env))) == 0
	})
	d.tell("linker", "%s; on PATH: %s", version, strings.Join(append([]string{"ld"}, others...), ", "))
}

func (d *doctor) ccache() {
	version := d.ask("ccache", "--version")
	if version == "" {
		return
	}
	before := len(d.checks)
	for _, name := range usualTools {
		for _, path := range fspath.OnPath(name, activate.SearchPath(d.env)) {
			if activate.IsShim(filepath.Base(fspath.Resolved(path))) {
				d.problem("ccache", quote.Words("rm", path)+" && "+activation, "%s is a hand-made link to a shim, which ccache hashes in place of the compiler", path)
			}
		}
	}
	if d.ask("ccache", "--get-config", "compiler_check") == "none" {
		d.problem("ccache", "unset CCACHE_COMPILERCHECK; ccache --set-config compiler_check=mtime", "compiler_check is none, so one compiler can get another's objects")
	}
	if len(d.checks) == before {
		d.tell("ccache", "%s, no hazards", version)
	}
}
