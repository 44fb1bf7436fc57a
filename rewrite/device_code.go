package rewrite

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// What the rules about device links share.

// isDeviceLink reports whether an object is the result of a device link.
func isDeviceLink(o *objfile.Object) bool {
	return len(objfile.Suffixes(o.Defined, registerPrefix)) > 0
}

// awaitsDeviceLink reports whether an object holds relocatable device code with no device link of its own.
func awaitsDeviceLink(o *objfile.Object) bool {
	return o.Kind == objfile.Relocatable && len(objfile.Suffixes(o.Undefined, registerPrefix)) > 0
}

// objectsOf returns the file of an input, or all of its members.
func (p *pass) objectsOf(in *link.Input) []*objfile.Object {
	if in.Kind.IsArchive() {
		members, _ := p.files.Members(in.Path)
		return members
	}
	if o := p.files.Object(in.Path); o != nil {
		return []*objfile.Object{o}
	}
	return nil
}

// deviceObjects returns the objects, members and libraries with device code, NVIDIA's own aside.
func (p *pass) deviceObjects(inputs []*link.Input) (objects []*objfile.Object) {
	for _, in := range inputs {
		if !toolchain.IsCUDA(in.Name()) {
			objects = append(objects, slices.DeleteFunc(p.objectsOf(in), func(o *objfile.Object) bool { return o.DeviceBytes == 0 })...)
		}
	}
	return distinct(objects)
}

// modulesIn returns the inputs that a device link has to read. An archive that holds its own
// device link is complete, and one of NVIDIA's counts only if it is in use.
func (p *pass) modulesIn(inputs []*link.Input) (modules []*link.Input) {
	seen := map[string]bool{}
	for _, in := range inputs {
		inUse := func(ref link.Reference) bool {
			return ref.From.Input == in && strings.HasPrefix(ref.Name, registerPrefix)
		}
		if in.Arg == nil || in.Name() == toolchain.DeviceRuntime || toolchain.IsCUDA(in.Name()) && !slices.ContainsFunc(p.resolved().Undefined, inUse) {
			continue
		}
		objects := p.objectsOf(in)
		if slices.ContainsFunc(objects, awaitsDeviceLink) && !slices.ContainsFunc(objects, isDeviceLink) && !seen[fspath.Resolved(in.Path)] {
			seen[fspath.Resolved(in.Path)], modules = true, append(modules, in)
		}
	}
	return modules
}

// forNvlink returns paths under which nvcc and nvlink can read the inputs. They go by a name's
// ending, pass it through a shell, and cannot follow a thin archive.
func (p *pass) forNvlink(inputs []*link.Input) (paths []string, work []Work) {
	for _, in := range inputs {
		path, ending := command.File(in.Path).LinkerWords()[0], ".o"
		if in.Kind.IsArchive() {
			ending = ".a"
		}
		switch {
		case in.Kind == objfile.ThinArchive:
			path = p.scratch("archive.a")
			work = append(work, Repack{Archive: in.Path, Output: path})
		case !command.ShellSafe(path) || filepath.Ext(path) != ending:
			path = p.scratch("input" + ending)
			work = append(work, Symlink{path, fspath.Resolved(in.Path)})
		}
		paths = append(paths, path)
	}
	return paths, work
}

// seenByNvlink reports whether nvcc hands an input to its device link too.
func seenByNvlink(in *link.Input) bool {
	return in.Arg != nil && in.Arg.Reader == command.Nvcc && in.Script == "" && !strings.HasPrefix(in.Library, ":")
}

// nvlinkInputs returns the files that nvlink reads. For -l it takes only archives.
func (p *pass) nvlinkInputs() (inputs []*link.Input) {
	for _, named := range p.link().Named() {
		if in := *named; seenByNvlink(named) {
			if in.Library != "" {
				in.Path = p.link().FindIn(p.link().UserDirs, "lib"+in.Library+".a")
				in.Header = p.files.Header(in.Path)
			}
			inputs = append(inputs, &in)
		}
	}
	return inputs
}

// architectures returns those that the objects have code for, lowest first.
func architectures(objects ...*objfile.Object) (archs []string, lto bool) {
	for _, o := range objects {
		images, _ := o.Images()
		for _, image := range images {
			archs, lto = append(archs, image.Arch), lto || image.Kind == objfile.LTO
		}
	}
	archs = distinct(archs)
	slices.SortStableFunc(archs, func(a, b string) int { return objfile.ArchNumber(a) - objfile.ArchNumber(b) })
	// Code for 90a needs that very target, which takes plain 90 code as well.
	return slices.DeleteFunc(slices.Clone(archs), func(arch string) bool { return slices.Contains(archs, arch+"a") || slices.Contains(archs, arch+"f") }), lto
}
