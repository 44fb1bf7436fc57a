package evidence

import (
	"cmp"
	"fmt"

	"github.com/kballard/go-shellquote"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// Origin is the CUDA release that a link's inputs were made for, and the file that says so.
type Origin struct {
	objfile.Release
	Witness string
	Clash   string // what another file says, if that cannot be true as well
}

func (o Origin) narrowed(by Origin) Origin {
	both := objfile.Release{MinMajor: max(o.MinMajor, by.MinMajor), MaxMajor: min(cmp.Or(o.MaxMajor, by.MaxMajor), cmp.Or(by.MaxMajor, o.MaxMajor))}
	switch {
	case o.Clash != "" || (both.MinMajor == o.MinMajor && both.MaxMajor == o.MaxMajor):
	case both.MaxMajor != 0 && both.MinMajor > both.MaxMajor:
		o.Clash = fmt.Sprintf("%s with %s", by.Witness, by.Release)
	default:
		o.Release, o.Witness = both, by.Witness
	}
	return o
}

func exactly(major int, witness string) Origin {
	return Origin{Release: objfile.Release{MinMajor: major, MaxMajor: major}, Witness: witness}
}

// Origin asks all objects' device code and the headers of any sources, and then the runtime that
// the shared inputs need.
func (t *Toolkits) Origin() Origin {
	return t.origin.get(func() (made Origin) {
		for _, u := range t.e.UserObjects() {
			made = made.narrowed(Origin{Release: ReleaseOf(u.Object), Witness: u.Name})
		}
		if include := t.headerFolder(); include != "" {
			made = made.narrowed(exactly(toolchain.HeaderVersion(include).Major(), "the source, with the headers in "+include+","))
		}
		if made.Witness != "" {
			return made
		}
		for _, u := range t.e.Resolved().Where(func(u *link.Unit) bool { return u.Input.IsUsers() }) {
			for _, soname := range u.Needed {
				if library := toolchain.LibraryAt(soname); library.Name == toolchain.Runtime {
					return exactly(dotted.Parse(library.Version).Major(), u.Name)
				}
			}
		}
		return Origin{}
	})
}

// headerFolder returns the folder that the command's sources take the CUDA headers from, if it names one.
func (t *Toolkits) headerFolder() string {
	driver := t.e.Line
	if t.e.IsLinker() { // gcc tells the linker its options, though not whether it had sources
		words, _ := shellquote.Split(t.e.Getenv("COLLECT_GCC_OPTIONS"))
		driver, _ = command.Parse(command.Tool{Grammar: command.GCC}, words, t.e.Getenv)
	} else if len(driver.Sources()) == 0 {
		return ""
	}
	if driver == nil {
		return ""
	}
	for _, a := range append(driver.Options(command.GCC, "-I"), driver.Options(command.GCC, "-isystem")...) {
		if toolchain.HeaderVersion(a.Value()).IsKnown() {
			return a.Value()
		}
	}
	return ""
}

// ReleaseOf is what an object's device code says about the release that made it.
func ReleaseOf(o *objfile.Object) objfile.Release {
	if o.DeviceBytes == 0 {
		return objfile.Release{}
	}
	images, _ := o.Images()
	return objfile.ReleaseOf(images)
}
