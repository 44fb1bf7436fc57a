package evidence

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// AsFile returns the link's output as the loader will see it. A library that the loader would not
// find is taken from where the linker found it. It is nil if there is nothing to judge.
func (o *Output) AsFile() *File {
	if o.File() == nil || toolchain.Target(o.File().Machine) != toolchain.HostTarget() {
		return nil
	}
	if !o.e.IsShared() && !o.e.InProbe && lists.All(o.File().Needed, o.loadsAsLinked) {
		return nil
	}
	loader := o.e.Loader()
	loader.Origins = map[*objfile.Object]string{o.File(): o.e.Line.Output()}
	shared := lists.Filter(o.e.Link().Inputs, func(in *link.Input) bool { return in.Kind == objfile.Shared })
	if !o.e.InProbe { // a probe's program runs in this very environment
		loader.LastResort = lists.Distinct(lists.Map(shared, func(in *link.Input) string { return filepath.Dir(in.Path) }))
	}
	file := NewFile(o.e.Machine, o.File(), loader)
	file.IsOutput, file.IsModule = true, o.IsPythonModule()
	// --as-needed drops a library whose symbols all differ from those that are wanted.
	for _, in := range lists.Filter(shared, (*link.Input).IsUsers) {
		if library := o.e.Files.Object(in.Path); library != nil && file.LibraryNamed(cmp.Or(library.Soname, filepath.Base(in.Path))) == nil {
			file.Present = append(file.Present, library)
		}
	}
	return file
}

// loadsAsLinked is true of the libraries that most repaired programs need, and that need no trial:
// the system's, and a runtime of which the loader finds no other copy.
func (o *Output) loadsAsLinked(soname string) bool {
	name := toolchain.LibraryAt(soname).Name
	if linked := o.e.Libraries.Namesake(name); name == toolchain.Runtime && linked != nil {
		loaded := o.e.Link().FindIn(o.e.Link().LoaderDirs(), soname)
		return loaded == "" || fspath.SameFile(loaded, linked.Path)
	}
	return strings.HasPrefix(soname, "ld-linux") || (!toolchain.IsCUDA(name) && !mayBeUsersLibrary(name))
}
