package objfile

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Cache reads each file at most once. What cannot be read is nil or Absent.
type Cache struct {
	headers  map[string]Header
	objects  map[Location]*Object
	archives map[string]*Library
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{map[string]Header{}, map[Location]*Object{}, map[string]*Library{}}
}

// Header identifies a file.
func (c *Cache) Header(path string) Header {
	header, known := c.headers[path]
	if !known {
		if header = Identify(path); header.Kind != Absent { // a repair may yet make the file
			c.headers[path] = header
		}
	}
	return header
}

// Object reads an ELF file.
func (c *Cache) Object(path string) *Object { return c.object(Location{Path: path}, path) }

// Member reads a member of an archive.
func (c *Cache) Member(library *Library, i int) *Object {
	return c.object(library.Members[i].Location, library.Path+"("+library.Members[i].Name+")")
}

func (c *Cache) object(at Location, name string) *Object {
	o, known := c.objects[at]
	if !known {
		o, _ = ReadObject(at, name)
		c.objects[at] = o
	}
	return o
}

// Members reads those members of an archive that are ELF objects.
func (c *Cache) Members(path string) (objects []*Object) {
	if library := c.Archive(path); library != nil {
		for i := range library.Members {
			if o := c.Member(library, i); o != nil {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// Archive reads an archive. If it has no index, one is made from its members, as lld and mold do.
func (c *Cache) Archive(path string) *Library {
	library, known := c.archives[path]
	if known {
		return library
	}
	library, _ = ReadArchive(path)
	c.archives[path] = library
	if library != nil && len(library.Index) == 0 {
		for i := range library.Members {
			if o := c.Member(library, i); o != nil {
				for _, s := range o.Defined {
					library.Index = append(library.Index, IndexEntry{s.Name, i})
				}
			}
		}
	}
	return library
}

// Preload reads many ELF files at once, on all processors.
func (c *Cache) Preload(paths []string) {
	objects := make([]*Object, len(paths))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(paths)); i = next.Add(1) - 1 {
				if at := (Location{Path: paths[i]}); c.objects[at] == nil {
					objects[i], _ = ReadObject(at, at.Path)
				}
			}
		})
	}
	workers.Wait()
	for _, o := range objects {
		if o != nil {
			c.objects[o.Location], c.headers[o.Path] = o, o.Header
		}
	}
}
