package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// pass is the evidence about one version of a command. Each part is gathered on first use.
type pass struct {
	*Session
	cmd      *command.Command
	step     command.Step
	look     Look
	messages string
	edited   bool // this look has already repaired something, so the link is not a healthy one

	words      lazy[map[string]bool]
	model      lazy[*link.Link]
	resolution lazy[*link.Resolution]
	missing    lazy[[]link.Reference]
	holdsCUDA  lazy[bool]
	release    lazy[origin]
	own, other lazy[[]*toolchain.Toolkit]
	built      lazy[*objfile.Object]
	unmet      lazy[[]link.Reference]
	shared     lazy[[]*objfile.Object]
	separate   lazy[[]toolchain.Library]
	nvcc       lazy[*toolchain.Toolkit]
}

type lazy[T any] struct {
	value T
	known bool
}

func (l *lazy[T]) get(compute func() T) T {
	if !l.known {
		l.value, l.known = compute(), true
	}
	return l.value
}

func (p *pass) inScope(s scope) bool {
	switch s {
	case nvccStep:
		return p.isNvcc()
	case nvccLinks:
		return p.isNvcc() && p.step != command.Compile
	case cudaLink:
		if p.look == AfterFailure {
			return p.step == command.Link && p.linkerFailed() && p.isCUDA()
		}
		return p.step == command.Link && (p.edited || len(p.unmetNeeds()) > 0)
	}
	return p.step == command.Link
}

func (p *pass) isNvcc() bool { return p.cmd.Tool.Grammar == command.Nvcc }

func (p *pass) isShared() bool { return p.cmd.Has(command.Shared) }

// link is the whole link as the linker sees it.
func (p *pass) link() *link.Link {
	return p.model.get(func() *link.Link {
		var defaults link.Defaults
		if question := link.DefaultsQuestion(p.cmd); question != nil && p.step == command.Link {
			defaults = link.ParseDefaults(p.ask(question...))
		}
		if toolkit := p.nvccToolkit(); toolkit != nil {
			defaults.ToolkitDirs = []string{toolkit.Dir, toolkit.Dir + "/stubs"}
		}
		return link.New(p.cmd, p.files, defaults)
	})
}

func (p *pass) resolved() *link.Resolution {
	return p.resolution.get(func() *link.Resolution {
		unseen := p.quotedSymbols()
		if p.look == AfterSuccess && p.isShared() {
			for _, need := range p.unmetNeeds() {
				unseen = append(unseen, need.Name)
			}
		}
		return p.link().Resolve(unseen)
	})
}

func (p *pass) dependencies() []link.Dependency { return p.resolved().Dependencies() }

// undefined returns the symbols that nothing defines. Where the tables alone could be wrong,
// the linker has to have named the symbol too.
func (p *pass) undefined() []link.Reference {
	return p.missing.get(func() []link.Reference {
		r := p.resolved()
		if p.look != AfterFailure || !r.Partial && p.cmd.Option(command.LD, "-gc-sections") == nil {
			return r.Undefined
		}
		// nvcc's registration code is a constructor, so it is never collected, and no source defines it.
		return slices.DeleteFunc(slices.Clone(r.Undefined), func(ref link.Reference) bool {
			return !isRegistration(ref.Name) && !p.mentions(ref.Name)
		})
	})
}

// required returns the undefined symbols that the output cannot do without. A shared library
// may leave symbols to whoever loads it, unless it is told otherwise.
func (p *pass) required() []link.Reference {
	reports := p.cmd.Value(command.LD, "-unresolved-symbols")
	strict := p.cmd.Keyword("defs") || p.cmd.Option(command.LD, "-no-undefined") != nil || reports == "report-all" || reports == "ignore-in-shared-libs"
	lenient := p.isShared() && reports != "report-all"
	if a := p.cmd.Option(command.LD, "-allow-shlib-undefined", "-no-allow-shlib-undefined"); a != nil {
		lenient = a.Name() == "-allow-shlib-undefined"
	}
	return slices.DeleteFunc(slices.Clone(p.undefined()), func(ref link.Reference) bool {
		if ref.FromShared() {
			return lenient
		}
		return p.isShared() && !strict && !ref.Hidden
	})
}

// exports reports whether a library, shared or static, defines the symbol.
func (p *pass) exports(path, symbol string) bool {
	switch kind := p.files.Header(path).Kind; {
	case kind == objfile.Shared:
		o := p.files.Object(path)
		return o != nil && o.Exports(symbol)
	case kind.IsArchive():
		library := p.files.Archive(path)
		return library != nil && library.Exports(symbol)
	}
	return false
}
