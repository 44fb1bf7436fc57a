package sources

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var HeaderFolder = rule.Rule{
	Name: "header-folder",
	Summary: "Adds the folder of a CUDA header that a compile does not find: an -I leads nowhere, or the header is in a folder of its own, " +
		"as Thrust is from CUDA 13. The link then takes its libraries from the same toolkit. A header that is not installed is explained.",
	Symptoms: []string{"fatal error: cuda_runtime.h: No such file or directory", "fatal error: 'thrust/complex.h' file not found", "fatal error: cublas_v2.h: No such file or directory"},
	Fix:      "point the build at the toolkit's root, or add the header's folder with -I",

	Stages: evidence.AfterFailure,
	Scope:  evidence.CUDACompile,
	Check:  checkHeaderFolder,
}

func checkHeaderFolder(e *evidence.Command) []rule.Finding {
	header := e.Messages.MissingHeader()
	if _, isRemoved := toolchain.RemovalOf(header); header == "" || isRemoved {
		return nil
	}
	target := targetOf(e)
	toolkits, isOwn := toolkitsFor(e, target)
	library := toolchain.LibraryOfHeader(header)
	if len(toolkits) == 0 || toolkits[0].FolderWith(header) == "" {
		isPart := slices.ContainsFunc(toolchain.TorchParts(), func(p toolchain.Part) bool { return p.Header == header })
		if isPart && toolchain.IsForTorch(e.Line.Expanded()) { // incomplete-toolkit names all that is missing at once
			return nil
		}
		return notInstalled(header, library, target, toolkits)
	}
	toolkit := toolkits[0]
	dir := toolkit.FolderWith(header)
	f := rule.Advice(dir, fmt.Sprintf("%s is in %s, and the compiler does not look there", header, dir), "add that folder with -I, for every source of the project")
	isChosenByUser := isOwn || toolkit.Source.Kind == toolchain.Forced || toolkit.Source.Kind == toolchain.NvccOnPath
	switch other := toolchain.OtherMajor(toolkits); {
	case !isOwn && other != nil:
		f.Why = fmt.Sprintf("the command names no folder with %s, and there is both %s (%s) and %s (%s)", header, toolkit, toolkit.Source, other, other.Source)
		f.Fix = "name the right toolkit's include folder with -I, or set LINKSHIM_CUDA to its root"
	case !isSurelyCUDAs(e, header):
		f.Fix = "if that is the header that you mean, " + f.Fix
	case !isChosenByUser && fspath.OthersCanWrite(filepath.Join(dir, header), fspath.SelfAndRoot):
		f.Why += "; other users can write there, so it is not taken on a guess"
	default:
		// This folder is searched last, so that it hides none of the project's headers.
		f.Edits = []command.Edit{command.Append(command.ForCompiler("-idirafter", dir))}
		f.Cause = []string{dir}
		if !isOwn {
			f.Caveat = fmt.Sprintf("the command names no toolkit that exists, so it gets %s (%s)", toolkit, toolkit.Source)
		}
	}
	return rule.One(f)
}

// isSurelyCUDAs is false for a name such as host_config.h, which may be a project's own header that is missing.
func isSurelyCUDAs(e *evidence.Command, header string) bool {
	hasOwnPrefix := strings.HasPrefix(header, "cu") || strings.HasPrefix(header, "nv") || strings.HasPrefix(header, "npp") || strings.HasPrefix(header, "nccl")
	namesAbsentToolkit := slices.ContainsFunc(e.Line.IncludeDirs(), func(dir string) bool {
		return strings.Contains(strings.ToLower(dir), "cuda") && !fspath.Exists(dir)
	})
	return hasOwnPrefix || strings.Contains(header, "/") || namesAbsentToolkit
}

func targetOf(e *evidence.Command) toolchain.Target {
	question := []string{link.HostCompiler(e.Line), "-dumpmachine"}
	for _, a := range e.Line.Options(command.GCC, "-target", "--target=", "--target") {
		question = append(question, e.Line.Words(a)...)
	}
	return toolchain.TargetNamed(e.Ask(question...))
}

// toolkitsFor returns the toolkits that may supply a header, and whether the command itself points to the first.
func toolkitsFor(e *evidence.Command, target toolchain.Target) (toolkits []*toolchain.Toolkit, isOwn bool) {
	if e.IsNvcc() {
		return toolchain.Add(nil, e.ToolkitOfNvcc(e.Line.Tool().Path, target), toolchain.Source{Kind: toolchain.ThisNvcc}), true
	}
	// Headers of two toolkits must not meet in one compile.
	if dir := e.HeadersInUse(); dir != "" {
		return toolchain.Add(nil, toolchain.ToolkitNear(filepath.Join(dir, "..", "lib"), target), toolchain.Source{Kind: toolchain.OwnFolders}), true
	}
	for _, a := range e.Line.With(command.LibraryDir) {
		if toolkit := toolchain.ToolkitNear(a.Value(), target); toolkit != nil && e.Settings.Toolkit == "" {
			return toolchain.Add(nil, toolkit, toolchain.Source{Kind: toolchain.OwnFolders}), true
		}
	}
	return lists.Filter(e.InstalledToolkits(target), func(t *toolchain.Toolkit) bool { return t.IncludeDir() != "" }), false
}

func notInstalled(header, library string, target toolchain.Target, toolkits []*toolchain.Toolkit) []rule.Finding {
	switch {
	case library == "" || (library == toolchain.Runtime && len(toolkits) > 0): // a project's own, such as cuda_utils.h
		return nil
	case library == toolchain.Runtime && header != "cuda.h" && !strings.HasPrefix(header, "cuda_runtime"):
		return nil
	case len(toolkits) == 0 && target != toolchain.HostTarget():
		return rule.One(rule.Advice(header, fmt.Sprintf("this compile is for %s, and no toolkit here has that target", target), toolchain.HowToInstallTarget(target)))
	case len(toolkits) == 0:
		return rule.One(rule.Advice(header, header+" is CUDA's, and no toolkit was found", "install the CUDA toolkit, and put its bin folder on PATH or set CUDA_HOME to its root"))
	case toolkits[0].Library(library) != nil && header != library+".h": // such as cublas_utils.h
		return nil
	}
	return rule.One(rule.Advice(header, fmt.Sprintf("%s belongs to lib%s, whose headers %s lacks", header, library, toolkits[0]), toolchain.HowToInstall(library, toolkits[0].Version)))
}
