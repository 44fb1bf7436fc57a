package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var missingLibrary = Rule{
	Name: "missing-library",
	Summary: "Adds the CUDA library that exports an undefined symbol, with its folder: the runtime, the driver, any toolkit library " +
		"and what a static one needs in turn, and cuDNN or NCCL where installed. The runtime is the static one, unless another input uses the shared one.",
	Symptoms: []string{"undefined reference to `__cudaRegisterFatBinary'", "undefined symbol: cublasCreate_v2", "DSO missing from command line"},
	CMake:    "find_package(CUDAToolkit), and add the library's target, such as CUDA::cudart_static, to target_link_libraries",
	Make:     "add the -L and -l options to LDLIBS",
	looks:    AfterFailure | AfterSuccess,
	scope:    cudaLink,
	check:    checkMissingLibrary,
}

func checkMissingLibrary(p *pass) (findings []Finding) {
	if p.look == AfterSuccess && !p.isShared() {
		return nil
	}
	references := p.required()
	if p.isShared() {
		references = append(references, slices.DeleteFunc(slices.Clone(p.resolved().Undefined), func(ref link.Reference) bool {
			return ref.FromShared() || !p.isOwed(ref.Name)
		})...)
	}
	if len(references) == 0 {
		return p.noteBorrowedRuntime()
	}
	// The runtime goes last, since static libraries need it in turn.
	var runtime []Finding
	for _, ref := range references {
		if ref.HiddenIn != nil || isDeviceRuntime(ref.Name) || strings.HasPrefix(ref.Name, registerPrefix) || runtime != nil && isRuntimeSymbol(ref.Name) {
			continue
		}
		switch f, library := p.supply(ref); {
		case library != nil && toolchain.Family(library.Name) != toolchain.Runtime:
			return one(*f)
		case library != nil && runtime == nil:
			runtime = one(*f)
		case library == nil && f != nil:
			findings = append(findings, *f)
		}
	}
	return append(runtime, findings...)
}

// noteBorrowedRuntime keeps a library that was given its device link from passing for complete.
func (p *pass) noteBorrowedRuntime() []Finding {
	if !p.knows(deviceLinked) || p.look != AfterSuccess || p.edited {
		return nil
	}
	for _, need := range p.unmetNeeds() {
		if isRuntimeSymbol(need.Name) {
			return one(Finding{Why: "the library leaves " + need.Name + " to whoever loads it", Fix: "link the CUDA runtime, unless that is meant", Suspect: true})
		}
	}
	return nil
}

// supply returns the repair that adds the library with a symbol, or the reason why there is none.
func (p *pass) supply(ref link.Reference) (*Finding, *toolchain.Library) {
	library, problem := p.provider(ref)
	if library == nil {
		return problem, nil
	}
	// If the line has that library already, it is another version, and two would not mix.
	if in := p.namesake(library); in != nil && (in.Kind == objfile.Absent || !p.exports(in.Path, ref.Name)) {
		return nil, nil
	}
	why := fmt.Sprintf("%s needs %s, which is in %s", ref.From.Name, demangled(ref.Name), filepath.Base(library.Path))
	f := repair(why, p.add(library.Path, ref.FromShared()))
	f.Caveat = p.loaderCaveat(library.Path)
	return &f, library
}

// provider returns the CUDA library that should define a symbol.
func (p *pass) provider(ref link.Reference) (*toolchain.Library, *Finding) {
	fromStaticCUDA := ref.From.Input != nil && ref.From.InArchive() && toolchain.IsCUDA(ref.From.Input.Name())
	if !toolchain.LooksLikeCUDA(ref.Name) && !fromStaticCUDA {
		return nil, nil
	}
	sharesRuntime := ref.FromShared()
	for _, d := range p.dependencies() {
		name := toolchain.LibraryAt(d.Soname).Name
		sharesRuntime = sharesRuntime || name == toolchain.Runtime
		if d.Library != nil && toolchain.IsCUDA(name) && d.Library.Exports(ref.Name) && p.fitsOrigin(d.Soname) {
			return &toolchain.Library{Path: plainName(d.Library.Path), Name: name}, nil
		}
	}
	static := !ref.FromShared() && (fromStaticCUDA || p.knows(wasStatic) || p.namesStaticLibraries())
	if isRuntimeSymbol(ref.Name) {
		static = !sharesRuntime
	}
	library, problem := p.fromToolkit(func(t *toolchain.Toolkit) *toolchain.Library { return p.exporter(t.Libraries, ref.Name, static) })
	if library == nil && problem == nil {
		library = p.exporter(p.separateLibraries(), ref.Name, static)
	}
	return library, problem
}

func (p *pass) fitsOrigin(soname string) bool {
	library := toolchain.LibraryAt(soname)
	return library.Name != toolchain.Runtime || p.origin().Allows(toolchain.ParseVersion(library.Version).Major)
}

// plainName returns libx.so for libx.so.1, if that is the same file.
func plainName(path string) string {
	if plain := strings.TrimSuffix(path, "."+toolchain.LibraryAt(path).Version); fspath.SameFile(plain, path) {
		return plain
	}
	return path
}

func (p *pass) namesStaticLibraries() bool {
	return slices.ContainsFunc(p.link().Named(), func(in *link.Input) bool {
		return toolchain.IsCUDA(in.Name()) && toolchain.Family(in.Name()) != in.Name() && in.Name() != toolchain.StaticRuntime
	})
}

// separateLibraries returns cuDNN, NCCL and their like, which are installed apart from a toolkit.
func (p *pass) separateLibraries() []toolchain.Library {
	return p.separate.get(func() (libraries []toolchain.Library) {
		dirs := slices.Clone(p.link().Dirs)
		for _, name := range []string{"CUDNN_ROOT", "CUDNN_PATH", "CUDNN_HOME", "NCCL_ROOT", "NCCL_HOME"} {
			for _, sub := range []string{"/lib", "/lib64"} {
				if root := p.cmd.Getenv(name); root != "" && !fspath.OthersCanWrite(root+sub+"/.", fspath.SelfAndRoot) {
					dirs = append(dirs, root+sub)
				}
			}
		}
		for i, dir := range dirs {
			dirs[i] = fspath.Resolved(dir)
		}
		for _, dir := range distinct(dirs) {
			libraries = append(libraries, slices.DeleteFunc(toolchain.LibrariesIn(dir), func(l toolchain.Library) bool {
				return !toolchain.IsSeparate(l.Name) && !toolchain.IsDriver(l.Name) || !p.link().Fits(l.Path)
			})...)
		}
		return libraries
	})
}

// namesake returns the input that is the same library in any form or version, or nil.
func (p *pass) namesake(library *toolchain.Library) *link.Input {
	for _, in := range p.link().Inputs {
		if toolchain.Family(in.Name()) == toolchain.Family(library.Name) {
			return in
		}
	}
	return nil
}
