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

// LoadOutput returns the link's output as the loader sees it. A library that the loader does not find
// is taken from where the linker found it. It is nil if the loader cannot be asked.
func (e *Command) LoadOutput(l *loader.Loader) *File {
	if e.OutputFile() == nil || loader.WhyNotAsked(e.OutputFile()) != "" {
		return nil
	}
	l.Fallback = e.Link().RunPath() // a trial's output is not in its place, so its $ORIGIN misleads
	if !e.InProbe {                 // a probe's program runs in this very environment
		l.Fallback = append(l.Fallback, e.LinkedFolders()...)
	}
	file := NewFile(e.Machine, e.OutputFile(), l)
	file.IsOutput, file.IsModule = true, e.MakesPythonModule()
	// --as-needed drops a library whose symbols all differ from those that are wanted.
	for _, in := range lists.Filter(e.sharedInputs(), (*link.Input).IsUsers) {
		library := e.Files.Object(in.Path)
		if library != nil && file.LibraryNamed(cmp.Or(library.Soname, filepath.Base(in.Path))) == nil {
			file.Present = append(file.Present, library)
		}
	}
	return file
}

func (e *Command) sharedInputs() []*link.Input {
	return lists.Filter(e.Link().Inputs, func(in *link.Input) bool { return in.Kind == objfile.Shared })
}

// LinkedFolders returns those in which the linker has found shared libraries, the system's last.
func (e *Command) LinkedFolders() []string {
	dirs := lists.Map(e.sharedInputs(), func(in *link.Input) string { return filepath.Dir(in.Path) })
	return lists.Distinct(slices.Concat(e.Link().RPathLink(), lists.Without(dirs, IsSystemPath), dirs))
}
