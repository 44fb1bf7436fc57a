package rewrite

import (
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// How to tell that a link, a file or a symbol has to do with CUDA.

// namesCUDA judges by the words alone, for the looks that must be cheap.
func (p *pass) namesCUDA() bool {
	for a := range p.cmd.All() {
		if a.Role == command.Library && toolchain.IsCUDA(a.Value) ||
			(a.Role == command.Input || a.Role == command.Library) && toolchain.IsCUDA(toolchain.LibraryAt(strings.TrimPrefix(a.Value, ":")).Name) {
			return true
		}
	}
	return p.isNvcc()
}

// isCUDA reports whether the link has any CUDA in it.
func (p *pass) isCUDA() bool {
	return p.holdsCUDA.get(func() bool {
		return p.isNvcc() || len(p.applied) > 0 || p.said(fatbinLabel) ||
			slices.ContainsFunc(p.link().Named(), func(in *link.Input) bool { return isCUDAName(in.Name()) || p.isCUDALibrary(in) }) ||
			slices.ContainsFunc(p.resolved().Units, func(u *link.Unit) bool { return usesCUDA(u.Object) }) ||
			slices.ContainsFunc(p.undefined(), func(ref link.Reference) bool { return p.someToolkitExports(ref.Name) })
	})
}

func isCUDAName(name string) bool {
	return toolchain.IsCUDA(name) || isCUDAPlaceholder(name) || retirementOf(name) != nil
}

// isCUDALibrary reports whether a library that the linker passed over has CUDA in it.
func (p *pass) isCUDALibrary(in *link.Input) bool {
	wanted := func(ref link.Reference) bool { return p.exports(in.Path, ref.Name) }
	if in.Kind != objfile.Shared && (!in.Kind.IsArchive() || !slices.ContainsFunc(p.undefined(), wanted)) {
		return false
	}
	return slices.ContainsFunc(p.objectsOf(in), func(o *objfile.Object) bool {
		return usesCUDA(o) || slices.ContainsFunc(o.Undefined, func(s objfile.Symbol) bool { return !s.Weak && isRuntimeOrDriver(s.Name) })
	})
}

func usesCUDA(o *objfile.Object) bool {
	return o.DeviceBytes > 0 ||
		slices.ContainsFunc(o.Needed, func(soname string) bool { return toolchain.IsCUDA(toolchain.LibraryAt(soname).Name) })
}

const (
	registerPrefix = objfile.RegisterPrefix
	wrapperPrefix  = objfile.WrapperPrefix
)

func isRegistration(symbol string) bool {
	return strings.HasPrefix(symbol, "__cudaRegister") || strings.HasPrefix(symbol, wrapperPrefix)
}

func isDeviceRuntime(symbolOrID string) bool {
	return strings.Contains(symbolOrID, "cuda_device_runtime")
}

// runtimeMark is a symbol that only the runtime defines.
const runtimeMark = "__cudaRegisterFatBinary"

func isRuntimeSymbol(symbol string) bool {
	return strings.HasPrefix(strings.TrimPrefix(symbol, "__"), "cuda")
}

func isRuntimeOrDriver(symbol string) bool {
	return isRuntimeSymbol(symbol) || toolchain.LooksLikeDriver(symbol)
}
