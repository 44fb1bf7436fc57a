package rewrite

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/toolchain"
)

// How to make the linker take one particular library, and nothing else with it.

// add returns the edit that puts a library after all inputs. kept makes it stay under
// --as-needed although no object uses it.
func (p *pass) add(path string, kept bool) command.Edit {
	return command.Append(p.reach(path, p.link().End, kept)...)
}

// reach spells a library for a place where the given state holds.
func (p *pass) reach(path string, state link.State, kept bool) []command.Piece {
	var before, after []string
	bracket := func(open, end string) { before, after = append(before, open), append(after, end) }
	if isShared := p.files.Header(path).Kind == objfile.Shared; isShared && state.Static {
		bracket("-Bdynamic", "-Bstatic") // mold's --pop-state does not restore this one
	} else if !isShared && state.WholeArchive {
		bracket("--no-whole-archive", "--whole-archive")
	}
	if kept && state.AsNeeded {
		bracket("--no-as-needed", "--as-needed")
	}
	if len(before) == 0 {
		return p.spell(path, state.Static)
	}
	// One list, so that nvcc cannot move the library out of the bracket.
	for _, piece := range p.spell(path, state.Static && before[0] != "-Bdynamic") {
		before = append(before, piece.LinkerWords()...)
	}
	return []command.Piece{command.ForLinker(append(before, after...)...)}
}

// spell names a library if that finds it; adds its folder if that hides nothing; and otherwise
// gives its path. The path comes last, since the output records it for a library with no soname.
func (p *pass) spell(path string, static bool) []command.Piece {
	library, dir := toolchain.LibraryAt(path), filepath.Dir(path)
	if library.Name != "" && library.Version == "" {
		found, _ := p.link().Find(library.Name, static)
		if fspath.SameFile(found, path) {
			return []command.Piece{command.Lib(library.Name)}
		}
		if found == "" && p.canSearch(dir) && fspath.SameFile(p.link().FindWithin(dir, library.Name, static), path) {
			return []command.Piece{command.Dir(dir), command.Lib(library.Name)}
		}
	}
	if exact := ":" + filepath.Base(path); p.files.Header(path).Kind == objfile.Shared {
		if found, _ := p.link().Find(exact, static); fspath.SameFile(found, path) {
			return []command.Piece{command.Lib(exact)}
		}
	}
	return []command.Piece{command.File(path)}
}

// canSearch reports whether a folder can join the search path without changing what any other
// name means. conda's holds a libstdc++, for one, and the stubs folder a stub cuBLAS.
func (p *pass) canSearch(dir string) bool {
	return !slices.ContainsFunc(p.link().Inputs, func(in *link.Input) bool {
		if in.Library == "" {
			return false
		}
		there := p.link().FindWithin(dir, in.Library, in.Static)
		if there == "" || fspath.SameFile(there, in.Path) {
			return false
		}
		return in.Path != "" || !toolchain.IsCUDA(in.Name()) || filepath.Base(dir) == "stubs" && !toolchain.IsDriver(in.Name())
	})
}

// loaderCaveat warns of a shared library that the output will need and the loader will not find.
func (p *pass) loaderCaveat(path string) string {
	o := p.files.Object(path)
	if o == nil || o.Soname == "" || p.link().FindIn(p.link().LoaderDirs(), o.Soname) != "" {
		return ""
	}
	if isDriverSoname(o.Soname) {
		return fmt.Sprintf("%s comes with the NVIDIA driver, so the output loads only where that is installed", o.Soname)
	}
	return fmt.Sprintf("the loader will not find %s: put %s on LD_LIBRARY_PATH, or link with a run path", o.Soname, filepath.Dir(path))
}
