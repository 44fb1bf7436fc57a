package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var deviceLink = Rule{
	Name: "device-link",
	Summary: "Runs the device link that relocatable device code lacks, with the objects' own toolkit and for every architecture in them. " +
		"A shared library gets one only if its link fails without, or if it is a Python module.",
	Symptoms: []string{"undefined reference to `__cudaRegisterLinkedBinary_...'", "undefined symbol: __cudaRegisterLinkedBinary_... (on import)"},
	CMake:    "set CUDA_SEPARABLE_COMPILATION and CUDA_RESOLVE_DEVICE_SYMBOLS ON for the target",
	Make:     "link with nvcc, or run nvcc -dlink over the objects and add its output to the link",
	looks:    AfterFailure | AfterSuccess,
	scope:    cudaLink,
	check:    checkDeviceLink,
}

var sharedDeviceLink = Rule{
	Name:     "shared-device-link",
	Summary:  "Notes a shared library that leaves its device link to the program, which may be meant.",
	Symptoms: []string{"undefined symbol: __cudaRegisterLinkedBinary_... (when the library is loaded)"},
	Cost:     "a program that device-links the same objects can lose its kernels",
	CMake:    "set CUDA_RESOLVE_DEVICE_SYMBOLS ON for the library",
	Make:     "link the library with nvcc -shared, or add the output of nvcc -dlink -Xcompiler -fPIC",
	looks:    AfterSuccess,
	scope:    cudaLink,
	check:    checkSharedDeviceLink,
}

func checkDeviceLink(p *pass) []Finding {
	references := p.required()
	if p.isShared() && p.isPythonModule() {
		references = p.undefined()
	}
	if p.look == AfterSuccess && !p.isShared() || p.linksDeviceCode() {
		return nil
	}
	return p.addDeviceLink(references)
}

func checkSharedDeviceLink(p *pass) []Finding {
	if !p.isShared() || p.isPythonModule() || p.linksDeviceCode() {
		return nil
	}
	findings := p.addDeviceLink(p.undefined())
	for i := range findings {
		findings[i].Suspect = true
		findings[i].Fix = "if no program will device-link these objects, link the library with nvcc -shared"
	}
	return findings
}

// linksDeviceCode reports whether the command does a device link of its own.
func (p *pass) linksDeviceCode() bool {
	return p.isNvcc() && p.cmd.Option(command.Nvcc, "-nodlink") == nil
}

func (p *pass) addDeviceLink(references []link.Reference) []Finding {
	for _, ref := range references {
		// If a library on the line has the device link, it only stands too early.
		if !strings.HasPrefix(ref.Name, registerPrefix) || isDeviceRuntime(ref.Name) ||
			slices.ContainsFunc(p.link().Named(), func(in *link.Input) bool { return p.exports(in.Path, ref.Name) }) {
			continue
		}
		if ref.FromShared() {
			if p.isShared() {
				continue
			}
			return one(lacksDeviceLink(ref.From.Name))
		}
		return p.relink(ref.From.Name+" holds relocatable device code, and no device link covers it", p.deviceLinks())
	}
	return nil
}

func lacksDeviceLink(library string) Finding {
	return Finding{
		Why: library + " holds relocatable device code with no device link, and nvlink cannot read a shared library",
		Fix: "link that library with nvcc -shared, or include its objects in the program's nvcc -dlink",
	}
}

// deviceLinks returns the device-link objects that stand on the line by themselves.
func (p *pass) deviceLinks() []*link.Unit {
	return slices.DeleteFunc(p.userObjects(), func(u *link.Unit) bool {
		return u.InArchive() || u.Input.Script != "" || !isDeviceLink(u.Object) || len(objfile.Suffixes(u.Defined, wrapperPrefix)) > 0
	})
}

// relink makes one device link of all the relocatable code, in place of the old ones.
func (p *pass) relink(why string, old []*link.Unit) []Finding {
	f := Finding{Why: why, Fix: "run one nvcc -dlink -Xcompiler -fPIC over all objects with relocatable device code, and link its output", leaves: deviceLinked}
	// A module that a remaining device link covers must not be covered twice.
	modules := slices.DeleteFunc(p.modulesIn(p.link().Inputs), func(in *link.Input) bool {
		return slices.ContainsFunc(p.moduleIDs(in), func(id string) bool {
			definer := p.resolved().Definer(registerPrefix + id)
			return definer != nil && !slices.Contains(old, definer)
		})
	})
	var objects []*objfile.Object
	covered := map[string]bool{}
	for _, in := range modules {
		objects = append(objects, slices.DeleteFunc(p.objectsOf(in), func(o *objfile.Object) bool { return !awaitsDeviceLink(o) })...)
		for _, id := range p.moduleIDs(in) {
			covered[id] = true
		}
	}
	for _, u := range old {
		if slices.ContainsFunc(objfile.Suffixes(u.Defined, registerPrefix), func(id string) bool { return !covered[id] && !isDeviceRuntime(id) }) {
			return one(f) // it covers code that is not on this line
		}
		objects = append(objects, u.Object)
	}
	archs, lto := architectures(objects...)
	if len(modules) == 0 || len(archs) == 0 {
		return one(f)
	}
	nvcc, problem := p.nvccFor(objects)
	if problem != nil {
		return one(*problem)
	}
	output := p.scratch("device-link.o")
	paths, work := p.forNvlink(modules)
	f.work = slices.Concat(work, []Work{RunNvcc{slices.Concat([]string{nvcc, "-dlink"}, p.deviceLinkOptions(archs, lto), paths), output}})
	f.edits = []command.Edit{command.Before(modules[0].Arg, command.File(output))}
	for _, u := range old {
		f.edits = append(f.edits, command.Remove(u.Input.Arg))
	}
	return one(f)
}

func (p *pass) moduleIDs(in *link.Input) (ids []string) {
	for _, o := range p.objectsOf(in) {
		ids = append(ids, objfile.Suffixes(o.Defined, wrapperPrefix)...)
	}
	return ids
}

func (p *pass) deviceLinkOptions(archs []string, lto bool) []string {
	options := []string{"-Xcompiler", "-fPIC"}
	for _, arch := range archs {
		options = append(options, "-gencode", "arch=compute_"+arch+",code=sm_"+arch)
	}
	if lto {
		options = append(options, "-dlto")
	}
	// nvcc takes gcc from PATH, which does unless there is none or it is for another processor.
	native := p.link().Target == toolchain.HostTarget() && len(fspath.OnPath("gcc", p.cmd.Getenv("PATH"))) > 0
	if p.cmd.Tool.Grammar != command.LD && (!native || p.isNvcc()) {
		options = append(options, "-ccbin", link.HostCompiler(p.cmd))
	}
	return options
}

// nvccFor returns the nvcc that made the objects, or else a later one of the same major.
func (p *pass) nvccFor(objects []*objfile.Object) (string, *Finding) {
	if p.isNvcc() {
		return p.cmd.Tool.Path, nil
	}
	var made objfile.Release
	for _, o := range objects {
		if release := releaseOf(o); release.MinMajor > made.MinMajor || release.MinMajor == made.MinMajor && release.Minor >= made.Minor {
			made = release
		}
	}
	toolkits, problem := p.toolkits()
	usable := slices.DeleteFunc(slices.Clone(toolkits), func(t *toolchain.Toolkit) bool {
		return t.Nvcc == "" || t.Source != forcedSource && t.Version.Minor < made.Minor ||
			t.Source != toolchain.NvccOnPath && p.distrust(t, t.Nvcc) != nil
	})
	if len(usable) == 0 {
		return "", cmp.Or(problem, &Finding{
			Why: fmt.Sprintf("%s needs a device link, and there is no nvcc of the CUDA release that compiled it", objects[0].Name),
			Fix: "put that nvcc on PATH, or set LINKSHIM_CUDA to its toolkit",
		})
	}
	return usable[max(0, slices.IndexFunc(usable, func(t *toolchain.Toolkit) bool { return t.Version.Minor == made.Minor }))].Nvcc, nil
}
