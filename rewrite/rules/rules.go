// Package rules lists the rules, for linkshim's own engine. Other programs use package rewrite.
package rules

import (
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/rewrite/rules/device"
	"github.com/linkshim/linkshim/rewrite/rules/flags"
	"github.com/linkshim/linkshim/rewrite/rules/libraries"
	"github.com/linkshim/linkshim/rewrite/rules/loading"
	"github.com/linkshim/linkshim/rewrite/rules/sources"
)

// Ordered lists the rules in the order that they are tried. After one has repaired the command, that
// runs again, so a rule only ever sees a run in which the rules above it find nothing to repair.
var Ordered = [...]*rule.Rule{
	&sources.KilledCompiler, // what else it printed is not why it stopped

	// nvcc must accept its line before anything else on it can be judged.
	&flags.GCCFlags,
	&flags.SplitFlag,
	&flags.MissingValue, // the next rules would take the option after it for a value
	&flags.CommaSplit,
	&flags.VersionedLibrary,
	&flags.SourceLanguage,
	&flags.NvccGroup,
	&flags.NvccBrackets,
	&flags.CompilerInput,
	&flags.RetiredArch,
	&flags.ArchTooNew,

	// The toolkit must find its own parts before an error in a source can be taken for the source's.
	&sources.LinkedNvcc,
	&sources.IncompleteToolkit,
	&sources.NewGlibc, // its errors would pass for those of a compiler that is too new
	&sources.HostCompiler,
	&sources.HeaderFolder,
	&sources.CXXStandard, // a header that refuses the standard gives many more errors
	&sources.RemovedName,
	&sources.LostInclude, // no header has a removed name
	&flags.ArchTooOld,
	&sources.Permissive, // gcc also offers it for a name that lacks its include
	&libraries.NvccLibraries,

	// nvlink runs before the host linker.
	&libraries.ForeignFile, // the next rules would take a pointer of Git LFS for a linker script
	&libraries.EmptyArchive,
	&libraries.UnreadableArchive,
	&device.ForeignDeviceRuntime,
	&device.NewerObjects,
	&device.DeviceFunction,

	// Every name must mean a file before symbols can be resolved.
	&libraries.StaticCUDA,     // changes which file each -l means
	&libraries.RetiredLibrary, // takes out names that the next rule would search for in vain
	&libraries.LibraryPath,
	&libraries.WrongProcessor,

	// These replace objects, which a device link must then read in their new form.
	&sources.HostLTO, // a slim object hides its relocations from the next rule
	&sources.NotPIC,
	&sources.NoPIE, // costs something, so it is only for what cannot be compiled again

	// A device link needs libraries of its own, so it comes before those are added.
	&device.ClangDeviceLink,
	&device.HiddenArchive,
	&device.DeviceLinkOverlap, // leaves links that the next rule can count on
	&device.DeviceLink,
	&device.SharedDeviceLink,
	&device.DeviceRuntime, // only a device link asks for it

	// What the line already names is preferred to anything new.
	&libraries.OlderDependency,
	&libraries.ShadowedLibrary,
	&libraries.RemovedFunction, // what stands in for it needs the runtime in turn
	&libraries.HiddenRuntime,
	&libraries.LibraryOrder,
	&libraries.MissingLibrary,
	&libraries.MissingRuntime, // CUDA's archives need the host's runtimes in turn
	&libraries.RPathLink,      // an added library may be the one that was not found
	&loading.UnloadableProgram,
	&device.LargeDeviceCode,

	// The order of these does not matter.
	&loading.OldDriver,
	&libraries.CUDAMajor,
	&libraries.OldSysroot,
	&libraries.OldLinker,
	&libraries.ProjectLibrary,
	&device.NoKernelImage,
	&sources.StringABI,
	&sources.TemplateKernel,
	&loading.StubRunPath,
	&flags.SiteFlags,

	// These take what a file lacks for a reason that no rule above knows.
	&loading.UnusableLibrary,
	&loading.DriverMismatch,
	&loading.MissingDriver,
	&sources.FrameworkMismatch,
	&loading.LoaderPath,
	&loading.UndefinedSymbol,
}

// Lookup returns the rule with that name, or nil.
func Lookup(name string) *rule.Rule {
	return lists.First(Ordered[:], func(r *rule.Rule) bool { return r.Name == name })
}
