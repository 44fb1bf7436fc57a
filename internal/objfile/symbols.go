package objfile

import (
	"debug/elf"
	"encoding/binary"
	"strings"
	"unsafe"
)

// symbolTable reads entries where they lie. debug/elf's own Symbols copies each name and makes
// a large record for each, locals too, which is most of what a diagnosis would cost.
type symbolTable struct {
	order    binary.ByteOrder
	wide     bool
	entries  []byte
	versions []byte
	names    string
	globals  int // the index of the first
}

type entry struct {
	Symbol
	local, undefined, protected bool
}

// readTable reads a file's SHT_SYMTAB or SHT_DYNSYM. content returns a section's bytes.
func readTable(file *elf.File, kind elf.SectionType, content func(*elf.Section) ([]byte, error)) (t symbolTable, err error) {
	t.order, t.wide = file.ByteOrder, file.Class == elf.ELFCLASS64
	section := file.SectionByType(kind)
	if section == nil {
		return t, nil
	}
	t.entries, err = content(section)
	if err != nil {
		return t, err
	}
	if versions := file.SectionByType(elf.SHT_GNU_VERSYM); versions != nil && kind == elf.SHT_DYNSYM {
		t.versions, _ = content(versions)
	}
	t.globals = min(int(section.Info), t.count())
	names, err := content(file.Sections[section.Link])
	t.names = unsafe.String(unsafe.SliceData(names), len(names)) // nothing writes to these bytes
	return t, err
}

func (t *symbolTable) entrySize() int {
	if t.wide {
		return elf.Sym64Size
	}
	return elf.Sym32Size
}

func (t *symbolTable) count() int { return len(t.entries) / t.entrySize() }

func (t *symbolTable) at(i int) entry {
	raw := t.entries[i*t.entrySize():]
	fields := raw[4:] // info, other and section
	if !t.wide {
		fields = raw[12:]
	}
	binding, visibility := elf.ST_BIND(fields[0]), elf.ST_VISIBILITY(fields[1])
	e := entry{local: binding == elf.STB_LOCAL, undefined: t.order.Uint16(fields[2:]) == 0, protected: visibility == elf.STV_PROTECTED}
	e.Weak, e.Hidden = binding == elf.STB_WEAK, visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
	if 2*i+1 < len(t.versions) {
		e.version = t.order.Uint16(t.versions[2*i:])
	}
	e.Versioned = e.undefined && e.version&^hiddenVersion > baseVersion
	e.Name = t.stringAt(uint64(t.order.Uint32(raw)))
	return e
}

func (t *symbolTable) stringAt(offset uint64) string {
	text, _, _ := strings.Cut(t.names[min(offset, uint64(len(t.names))):], "\x00")
	return text
}

// globalsBefore returns the global symbols among the first entries.
func (t *symbolTable) globalsBefore(end int) (defined, undefined []Symbol) {
	for i := t.globals; i < end; i++ {
		switch e := t.at(i); {
		case e.local:
		case e.undefined:
			undefined = append(undefined, e.Symbol)
		default:
			defined = append(defined, e.Symbol)
		}
	}
	return defined, undefined
}
