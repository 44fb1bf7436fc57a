package objfile

import (
	"encoding/binary"
)

// hashTable finds a linked file's definitions through its GNU hash table, as the loader does. A
// large library has a hundred thousand of them, of which a load touches few.
type hashTable struct {
	symbols         *symbolTable
	first, shift    uint32 // the first hashed symbol; the second hash of the filter
	filter          []byte
	buckets, chains []byte
}

func newHashTable(symbols *symbolTable, data []byte) *hashTable {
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
