package command

import (
	"path/filepath"
	"strings"
)

// Grammar is a family of tools that share a command line syntax.
type Grammar uint8

// The grammars. Each tool can carry words for the ones after it.
const (
	Nvcc Grammar = iota + 1
	GCC          // also clang, gfortran and MPI's wrappers
	LD           // bfd, gold, lld and mold
)

// Tool is a program and the grammar that it speaks.
type Tool struct {
	Path    string
	Grammar Grammar
}

// GrammarOf recognises a tool by its file name, with any target prefix and version suffix, such
// as x86_64-linux-gnu-g++-12. It returns 0 for other programs.
func GrammarOf(path string) Grammar {
	name := path[strings.LastIndexByte(path, '/')+1:]
	if stem := strings.TrimRight(name, "0123456789."); stem != name {
		name = strings.TrimSuffix(stem, "-")
	}
	dash := strings.LastIndexByte(name, '-')
	// A target has at least two parts. That leaves out gcc-ar, llvm-ld and the like.
	if dash >= 0 && !strings.Contains(name[:dash], "-") {
		return 0
	}
	switch name[dash+1:] {
	case "nvcc":
		return Nvcc
	case "cc", "c++", "gcc", "g++", "clang", "clang++", "gfortran", "f95",
		"mpicc", "mpiCC", "mpicxx", "mpic++", "mpifort", "mpif":
		return GCC
	case "ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold":
		return LD
	}
	return 0
}

// resolvedName sees through names such as cc and ld, which are links to the actual tool.
func (t Tool) resolvedName() string {
	if resolved, err := filepath.EvalSymlinks(t.Path); err == nil {
		return filepath.Base(resolved)
	}
	return filepath.Base(t.Path)
}

// IsClang reports whether the tool is clang, under whatever name.
func (t Tool) IsClang() bool { return strings.Contains(t.resolvedName(), "clang") }

func linkerKind(name string) string {
	for _, kind := range [...]string{"bfd", "gold", "lld", "mold"} {
		if strings.Contains(name, kind) {
			return kind
		}
	}
	return ""
}
