package rewrite

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var deviceRuntime = Rule{
	Name: "device-runtime",
	Summary: "Puts libcudadevrt, of the toolkit that made the device link, after whatever needs it. " +
		"If both the program and a shared library use it, no flag on the program's link is right, and the rule gives the cure for the library's.",
	Symptoms: []string{"undefined reference to `__fatbinwrap_..._cuda_device_runtime_...'"},
	CMake:    "link the library that launches kernels from the device with cudadevrt",
	Make:     "put -lcudadevrt after the libraries and device links that need it",
	looks:    AfterFailure | AfterSuccess,
	scope:    anyLink,
	check:    checkDeviceRuntime,
}

// deviceRuntimeLinks counts the copies of the device runtime that an object has device-linked.
func deviceRuntimeLinks(o *objfile.Object) int {
	return len(slices.DeleteFunc(objfile.Suffixes(o.Defined, registerPrefix), func(id string) bool { return !isDeviceRuntime(id) }))
}

func checkDeviceRuntime(p *pass) []Finding {
	var users []*objfile.Object
	var references []link.Reference
	switch {
	case p.look == AfterSuccess && !p.isShared():
		if users = slices.Clone(p.sharedInputs()); len(users) == 0 || p.output() == nil {
			return nil
		}
		users = slices.DeleteFunc(users, func(o *objfile.Object) bool {
			return !slices.Contains(p.output().Needed, cmp.Or(o.Soname, o.Path)) && !slices.Contains(p.output().Needed, filepath.Base(o.Path))
		})
		users, references = append(users, p.output()), p.unmetNeeds()
	case !p.inScope(cudaLink):
		return nil
	default:
		for _, u := range p.resolved().Units {
			users = append(users, u.Object)
		}
		// A shared library may leave the device runtime to the program, unless no program links it.
		if references = p.required(); p.isShared() && (p.knows(deviceLinked) || p.isPythonModule()) {
			references = p.undefined()
		}
	}
	users = slices.DeleteFunc(users, func(o *objfile.Object) bool { return deviceRuntimeLinks(o) == 0 })
	at := slices.IndexFunc(references, func(ref link.Reference) bool {
		return strings.HasPrefix(ref.Name, wrapperPrefix) && isDeviceRuntime(ref.Name)
	})
	if f := neededTwice(users); f != nil && (at >= 0 || p.look == AfterSuccess) {
		return one(*f)
	}
	if at < 0 {
		return nil
	}
	return one(p.addDeviceRuntime(references[at]))
}

// neededTwice finds two device links of one device runtime. Each registers its kernels only when
// its own copy reports in, and the loader binds both copies to the same one.
func neededTwice(users []*objfile.Object) *Finding {
	for _, library := range users {
		for _, other := range users {
			shares := slices.ContainsFunc(objfile.Suffixes(library.Defined, registerPrefix), func(id string) bool {
				return isDeviceRuntime(id) && other.Exports(registerPrefix+id)
			})
			if library != other && library.Kind == objfile.Shared && shares {
				return &Finding{
					Why: fmt.Sprintf("%s and %s each need the device runtime, and with one shared between them the kernels of one never register", library.Name, other.Name),
					Fix: fmt.Sprintf("link %s itself with -lcudadevrt and -Wl,--version-script=FILE, where FILE is "+
						"{ local: %s*cuda_device_runtime*; %s*cuda_device_runtime*; };", filepath.Base(library.Name), registerPrefix, wrapperPrefix),
				}
			}
		}
	}
	return nil
}

func (p *pass) addDeviceRuntime(ref link.Reference) Finding {
	// The symbol holds a build id, so whichever archive has it is the right one.
	var candidates []string
	for _, in := range p.link().Inputs {
		if in.Name() == toolchain.DeviceRuntime {
			candidates = append(candidates, in.Path)
		}
	}
	named := len(candidates)
	for _, t := range p.allToolkits() {
		if library := t.Library(toolchain.DeviceRuntime); library != nil && p.distrust(t, library.Path) == nil {
			candidates = append(candidates, library.Path)
		}
	}
	switch at := slices.IndexFunc(candidates, func(path string) bool { return p.exports(path, ref.Name) }); {
	case at < 0:
		return Finding{
			Why: ref.From.Name + " was device-linked with the libcudadevrt of a CUDA release that is not here, and no other has its symbols",
			Fix: "set LINKSHIM_CUDA to that release, or repeat the device link with this one",
		}
	case at < named:
		return repair(ref.From.Name+" needs the device runtime, and libcudadevrt stands before it", p.add(candidates[at], false))
	default:
		return repair(ref.From.Name+" needs the device runtime, which is in libcudadevrt.a", p.add(candidates[at], false))
	}
}
