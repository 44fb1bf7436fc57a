package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"syscall"
	"unsafe"
)

// hashTable finds a linked file's definitions through its GNU hash table, as the loader does. A
// large library has a hundred thousand of them, of which a load touches few.
type hashTable struct {
	symbols         symbolTable
	first, shift    uint32 // the first hashed symbol; the second hash of the filter
	filter          []byte
	buckets, chains []byte
}

// ReadLinked is ReadObject for a linked file that nothing is writing. Its cost does not grow with what the
// file defines, since Defined is filled only by Definitions. The file stays mapped until the process ends.
func ReadLinked(path string) (*Object, error) {
	o := &Object{Location: Location{Path: path}, Name: path}
	data := mapFile(path)
	err := parseELF(path, bytes.NewReader(data), func(file *elf.File) error {
		hash, symbols := file.SectionByType(elf.SHT_GNU_HASH), file.SectionByType(elf.SHT_DYNSYM)
		if hash == nil || symbols == nil || file.Class != elf.ELFCLASS64 || file.Data != elf.ELFDATA2LSB {
			return errors.ErrUnsupported
		}
		content := func(s *elf.Section) []byte { return data[s.Offset:][:s.FileSize] }
		names := content(file.Sections[symbols.Link])
		table := symbolTable{order: file.ByteOrder, wide: true, entries: content(symbols)}
		table.names = unsafe.String(unsafe.SliceData(names), len(names))
		if versions := file.SectionByType(elf.SHT_GNU_VERSYM); versions != nil {
			table.versions = content(versions)
		}
		o.Header, o.hashed = Header{Kind: Shared, Machine: file.Machine}, newHashTable(table, content(hash))
		o.readLinkage(file)
		o.readSections(file)
		imports := table.count()
		// Only a program has imports among its hashed symbols. With nothing to hash, ld writes one empty bucket whatever the count.
		if file.Type == elf.ET_DYN && o.Interpreter == "" && hash.Size > 32 {
			imports = min(int(o.hashed.first), imports)
		}
		o.Undefined = make([]Symbol, 0, min(imports, int(o.hashed.first)))
		for i := range imports {
			if e := table.at(i); e.undefined && !e.local {
				o.Undefined = append(o.Undefined, e.Symbol)
			}
		}
		return nil
	})
	if err != nil {
		return ReadObject(o.Location, path)
	}
	return o, nil
}

// mapFile returns nothing for a file that cannot be mapped.
func mapFile(path string) (data []byte) {
	_ = Location{Path: path}.With(func(r *io.SectionReader) (err error) {
		file, _, size := r.Outer()
		data, err = syscall.Mmap(int(file.(*os.File).Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_PRIVATE)
		return err
	})
	return data
}

func newHashTable(symbols symbolTable, data []byte) *hashTable {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }
	filterEnd := 16 + 8*int(word(2))
	bucketsEnd := filterEnd + 4*int(word(0))
	return &hashTable{symbols, word(1), word(3), data[16:filterEnd], data[filterEnd:bucketsEnd], data[bucketsEnd:]}
}

// HashedName is a symbol's name with its hash, so that one search through many files hashes it once.
type HashedName struct {
	name string
	hash uint32
}

// HashName prepares the search for a name.
func HashName(name string) HashedName {
	hash := uint32(5381)
	for i := range len(name) {
		hash = hash*33 + uint32(name[i])
	}
	return HashedName{name, hash}
}

// has reports whether wanted accepts one of the name's definitions.
func (h *hashTable) has(s HashedName, wanted func(Symbol) bool) bool {
	little := binary.LittleEndian
	if len(h.filter) == 0 || len(h.buckets) == 0 {
		return false
	}
	// The number of the filter's words is a power of two.
	bits := little.Uint64(h.filter[8*(int(s.hash/64)&(len(h.filter)/8-1)):])
	if (bits>>(s.hash%64))&(bits>>(s.hash>>h.shift%64))&1 == 0 {
		return false
	}
	index := int(little.Uint32(h.buckets[4*(s.hash%uint32(len(h.buckets)/4)):]))
	for end := min(int(h.first)+len(h.chains)/4, h.symbols.count()); index >= max(1, int(h.first)) && index < end; index++ {
		hash := little.Uint32(h.chains[4*(index-int(h.first)):])
		if hash|1 == s.hash|1 {
			if e := h.symbols.at(index); !e.undefined && e.Name == s.name && wanted(e.Symbol) {
				return true
			}
		}
		if isLastOfBucket := hash&1 != 0; isLastOfBucket {
			break
		}
	}
	return false
}

// Definitions returns Defined, which it first reads if the file is mapped.
func (o *Object) Definitions() []Symbol {
	if o.hashed != nil && o.Defined == nil {
		o.readSymbols(&o.hashed.symbols)
	}
	return o.Defined
}

// Supplies reports whether the loader takes a definition of this file for a reference that needs a version, or none.
func (o *Object) Supplies(s HashedName, version string) bool {
	binds := func(definition Symbol) bool { return o.binds(definition, version) }
	if o.hashed != nil {
		return o.hashed.has(s, binds)
	}
	return o.Exports(s.name) && slices.ContainsFunc(o.index[s.name], binds)
}
