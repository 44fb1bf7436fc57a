package compiles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/objfile"
)

// Hashing every header would slow every compile. Instead, a file counts as changed if its inode
// has been touched since, which no tool can hide as it can a modification time.

// Folder is a place where the compiler looked for headers. A header that was removed, or a
// folder that was swapped, lets an older file take its place.
type Folder struct {
	Path  string
	Inode uint64
	Names []uint32 // hashes of its entries
}

func nameHash(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

// Survey describes folders as they are now.
func Survey(paths []string) (folders []Folder) {
	for _, path := range paths {
		folder := Folder{Path: path, Inode: inodeOf(path)}
		for _, name := range fspath.Names(path) {
			if !slices.Contains([]string{".o", ".d", ".a", ".so"}, filepath.Ext(name)) {
				folder.Names = append(folder.Names, nameHash(name))
			}
		}
		folders = append(folders, folder)
	}
	return folders
}

func inodeOf(path string) uint64 {
	var stat syscall.Stat_t
	_ = syscall.Stat(path, &stat)
	return stat.Ino
}

func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

func (r *Record) locate(path string) string {
	return objfile.RelativeTo(r.Dir, path)
}

// Changed returns a file that may differ from what the recorded compile read, or "". The headers
// are those that the same compile reads today.
func (r *Record) Changed(headers []string) string {
	checked := map[string]bool{}
	for _, path := range slices.Concat(r.Inputs, headers) {
		if r.touched(r.locate(path), os.Stat) {
			return path
		}
		for link := r.locate(path); len(link) > 1 && !checked[link]; link = link[:strings.LastIndexByte(link, '/')] {
			checked[link] = true
			if r.swapped(link) {
				return path
			}
		}
	}
	if r.touched(r.Nvcc, os.Stat) {
		return r.Nvcc
	}
	return r.lostHeader(headers)
}

// swapped reports whether a step of a path is a new link, or a folder that was moved there. New
// files in a folder change both of its times; a move changes only one.
func (r *Record) swapped(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return true
	}
	onlyGainedFiles := info.IsDir() && changeTime(info).Equal(info.ModTime())
	return !onlyGainedFiles && r.touched(path, os.Lstat)
}

func (r *Record) touched(path string, stat func(string) (os.FileInfo, error)) bool {
	info, err := stat(path)
	return err != nil || changeTime(info).After(r.Started) || changeTime(info).After(r.Written)
}

func (r *Record) lostHeader(headers []string) string {
	parts := map[string]bool{}
	for _, header := range headers {
		for part := range strings.SplitSeq(header, "/") {
			parts[part] = part != ""
		}
	}
	for _, then := range r.Folders {
		dir := r.locate(then.Path)
		if then.Inode != 0 && inodeOf(dir) != then.Inode {
			return then.Path
		}
		for part := range parts {
			if slices.Contains(then.Names, nameHash(part)) && !fspath.Exists(dir+"/"+part) {
				return filepath.Join(then.Path, part)
			}
		}
	}
	return ""
}

// ParseHeaders reads the dependency file of nvcc -MD, which has a file on each line.
func ParseHeaders(text string) (paths []string) {
	_, text, _ = strings.Cut(text, " : ")
	for line := range strings.Lines(text) {
		if path := strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), `\`)); path != "" {
			paths = append(paths, strings.ReplaceAll(path, `\ `, " "))
		}
	}
	return paths
}
