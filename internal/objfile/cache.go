package objfile

import (
	"iter"
	"slices"
)

// Cache reads each file at most once. What cannot be read is nil or Absent.
type Cache struct {
	mapped   map[string]*Object
	headers  map[string]Header
	objects  map[Location]*Object
	archives map[string]*ArchiveFile
	listed   map[string][]Member
}

func NewCache() *Cache {
	return &Cache{
		mapped: map[string]*Object{}, headers: map[string]Header{}, objects: map[Location]*Object{},
		archives: map[string]*ArchiveFile{}, listed: map[string][]Member{},
	}
}

func once[K comparable, V any](known map[K]V, key K, read func() (V, error)) V {
	value, isKnown := known[key]
	if !isKnown {
		value, _ = read()
		known[key] = value
	}
	return value
}

func (c *Cache) Header(path string) Header {
	header, known := c.headers[path]
	if !known {
		header = Identify(path)
		if header.Kind != Absent { // a repair may yet make the file
			c.headers[path] = header
		}
	}
	return header
}

func (c *Cache) Object(path string) *Object { return c.object(Location{Path: path}, path) }

// Linked reads a program or a shared library. Its symbols are behind Definitions.
func (c *Cache) Linked(path string) *Object {
	return once(c.mapped, path, func() (*Object, error) { return ReadLinked(path) })
}

// Member reads the member of an archive whose header is at an offset.
func (c *Cache) Member(archive *ArchiveFile, offset int64) *Object {
	member, err := archive.MemberAt(offset)
	if err != nil {
		return nil
	}
	return c.memberOf(archive, member)
}

func (c *Cache) memberOf(archive *ArchiveFile, member Member) *Object {
	return c.object(member.Location, archive.Path+"("+member.Name+")")
}

func (c *Cache) object(at Location, name string) *Object {
	return once(c.objects, at, func() (*Object, error) { return ReadObject(at, name) })
}

// Members reads those members of an archive that are ELF objects, and reports whether all are.
func (c *Cache) Members(path string) (objects []*Object, complete bool) {
	archive := c.Archive(path)
	if archive == nil {
		return nil, false
	}
	for _, member := range c.list(archive) {
		if o := c.memberOf(archive, member); o != nil {
			objects = append(objects, o)
		}
	}
	return objects, len(objects) == len(c.list(archive))
}

func (c *Cache) list(archive *ArchiveFile) []Member {
	return once(c.listed, archive.Path, archive.Members)
}

// Archive reads an archive. If it has no index, one is made from its members, as lld and mold do.
func (c *Cache) Archive(path string) *ArchiveFile {
	archive, known := c.archives[path]
	if known {
		return archive
	}
	archive, _ = ReadArchive(path)
	c.archives[path] = archive
	if archive != nil && len(archive.Index) == 0 {
		for _, member := range c.list(archive) {
			if o := c.memberOf(archive, member); o != nil {
				for _, s := range o.Defined {
					archive.Index = append(archive.Index, IndexEntry{s.Name, member.header})
				}
			}
		}
	}
	return archive
}

// Definitions yields what an object, a shared library or an archive defines.
func (c *Cache) Definitions(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if kind := c.Header(path).Kind; kind.IsArchive() && c.Archive(path) != nil {
			_ = slices.ContainsFunc(c.Archive(path).Index, func(entry IndexEntry) bool { return !yield(entry.Symbol) })
		} else if (kind == Shared || kind == Relocatable) && c.Object(path) != nil {
			_ = slices.ContainsFunc(c.Object(path).Defined, func(s Symbol) bool { return !yield(s.Name) })
		}
	}
}
