package evidence

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/loader"
	"github.com/linkshim/linkshim/internal/objfile"
)

// AsFile returns the link's output as the loader sees it. A library that the loader does not find
// is taken from where the linker found it. It is nil if the loader cannot be asked.
func (o *Output) AsFile(l *loader.Loader) *File {
	if o.File() == nil || loader.WhyNotAsked(o.File()) != "" {
		return nil
	}
	l.Fallback = o.e.Link().RunPath() // a trial's output is not in its place, so its $ORIGIN misleads
	if !o.e.InProbe {                 // a probe's program runs in this very environment
		l.Fallback = append(l.Fallback, o.LinkedFolders()...)
	}
	file := NewFile(o.e.Machine, o.File(), l)
	file.IsOutput, file.IsModule = true, o.IsPythonModule()
	// --as-needed drops a library whose symbols all differ from those that are wanted.
	for _, in := range lists.Filter(o.sharedInputs(), (*link.Input).IsUsers) {
		library := o.e.Files.Object(in.Path)
		if library != nil && file.LibraryNamed(cmp.Or(library.Soname, filepath.Base(in.Path))) == nil {
			file.Present = append(file.Present, library)
		}
	}
	return file
}

func (o *Output) sharedInputs() []*link.Input {
	return lists.Filter(o.e.Link().Inputs, func(in *link.Input) bool { return in.Kind == objfile.Shared })
}

// LinkedFolders returns those in which the linker has found shared libraries, the system's last.
func (o *Output) LinkedFolders() []string {
	dirs := lists.Map(o.sharedInputs(), func(in *link.Input) string { return filepath.Dir(in.Path) })
	return lists.Distinct(slices.Concat(o.e.Link().RPathLink(), lists.Without(dirs, IsSystemPath), dirs))
}
