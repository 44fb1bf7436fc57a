package rewrite

import "github.com/linkshim/linkshim/internal/objfile"

// Host does for the rules whatever takes a process or writes a file.
type Host interface {
	// Ask runs a tool that only prints, and returns all that it printed.
	Ask(argv ...string) string
	// Noted reports whether it is known how an object was compiled.
	Noted(object Location) bool
	// Prepare does work, and returns shell commands that would do the same.
	Prepare(work Work) (steps []string, err error)
	// ScratchDir is a private folder for what work makes. It need not exist before Prepare.
	ScratchDir() string
}

// Location is a file, or a member of an archive.
type Location = objfile.Location

// Work is something that must be made before a repaired command can run.
type Work interface {
	// Product is the file that it makes.
	Product() string
}

// WriteFile makes a small text file.
type WriteFile struct{ Path, Text string }

// Symlink gives a file another name.
type Symlink struct{ Path, Target string }

// RunNvcc runs a device link.
type RunNvcc struct {
	Argv   []string // without -o
	Output string
}

// Recompile repeats the noted compile of an object with one more host compiler option.
type Recompile struct {
	Object       Location
	Name         string // the object's, for people
	Option       string
	Output       string
	SameModuleID bool // a device link holds the object's id, so it must not change
}

// Repack copies an archive into an ordinary one, with some members replaced.
type Repack struct {
	Archive  string
	Replaced map[Location]string
	Output   string
}

// Product implements Work.
func (w WriteFile) Product() string { return w.Path }

// Product implements Work.
func (w Symlink) Product() string { return w.Path }

// Product implements Work.
func (w RunNvcc) Product() string { return w.Output }

// Product implements Work.
func (w Recompile) Product() string { return w.Output }

// Product implements Work.
func (w Repack) Product() string { return w.Output }
