package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// origin is the CUDA release that a link's inputs were made for, and the file that says so.
type origin struct {
	objfile.Release
	witness string
	clash   string // what another file says, if that cannot be true as well
}

func (o origin) narrowed(by origin) origin {
	both := objfile.Release{MinMajor: max(o.MinMajor, by.MinMajor), MaxMajor: min(cmp.Or(o.MaxMajor, by.MaxMajor), cmp.Or(by.MaxMajor, o.MaxMajor))}
	switch {
	case o.clash != "" || both.MinMajor == o.MinMajor && both.MaxMajor == o.MaxMajor:
	case both.MaxMajor != 0 && both.MinMajor > both.MaxMajor:
		o.clash = fmt.Sprintf("%s with %s", by.witness, by.Release)
	default:
		o.Release, o.witness = both, by.witness
	}
	return o
}

// cudaHeaders returns the folder that this command's sources take the CUDA headers from, if it names one.
func (p *pass) cudaHeaders() string {
	cmd := p.cmd
	// gcc tells the linker its options, though not whether it had sources.
	if words, _ := shellquote.Split(cmd.Getenv("COLLECT_GCC_OPTIONS")); cmd.Tool.Grammar == command.LD {
		cmd, _ = command.Parse(command.Tool{Grammar: command.GCC}, words, cmd.Getenv)
	}
	if cmd == nil {
		return ""
	}
	for _, a := range slices.Concat(cmd.Options(command.GCC, "-I"), cmd.Options(command.GCC, "-isystem")) {
		if toolchain.HeaderVersion(a.Value).Major > 0 && (p.cmd.Tool.Grammar == command.LD || len(cmd.Sources()) > 0) {
			return a.Value
		}
	}
	return ""
}

func exactly(major int, witness string) origin {
	return origin{objfile.Release{MinMajor: major, MaxMajor: major}, witness, ""}
}

// origin asks all objects' device code and the headers of any sources, and then the runtime that
// the shared inputs need. If they disagree, it allows no release.
func (p *pass) origin() origin {
	return p.release.get(func() (made origin) {
		units := p.resolved().Where(func(u *link.Unit) bool { return u.Input.Arg != nil && !toolchain.IsCUDA(u.Input.Name()) })
		for _, u := range units {
			if u.Kind == objfile.Relocatable {
				made = made.narrowed(origin{releaseOf(u.Object), u.Name, ""})
			}
		}
		if include := p.cudaHeaders(); include != "" {
			made = made.narrowed(exactly(toolchain.HeaderVersion(include).Major, "the source, with the headers in "+include+","))
		}
		if made.witness != "" {
			return made
		}
		for _, u := range units {
			for _, soname := range u.Needed {
				if library := toolchain.LibraryAt(soname); library.Name == toolchain.Runtime {
					return exactly(toolchain.ParseVersion(library.Version).Major, u.Name)
				}
			}
		}
		return origin{}
	})
}

func releaseOf(o *objfile.Object) objfile.Release {
	if o.DeviceBytes == 0 {
		return objfile.Release{}
	}
	images, _ := o.Images()
	return objfile.ReleaseOf(images)
}
