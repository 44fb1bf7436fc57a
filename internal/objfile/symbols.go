package objfile

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"syscall"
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

// readTable reads a file's SHT_SYMTAB or SHT_DYNSYM.
func readTable(file *elf.File, kind elf.SectionType) (t symbolTable, err error) {
	t.order, t.wide = file.ByteOrder, file.Class == elf.ELFCLASS64
	section := file.SectionByType(kind)
	if section == nil {
		return t, nil
	}
	if int(section.Link) >= len(file.Sections) {
		return t, fmt.Errorf("the symbol table is %w", ErrDamaged)
	}
	t.entries, err = section.Data()
	if err != nil {
		return t, err
	}
	if versions := file.SectionByType(elf.SHT_GNU_VERSYM); versions != nil && kind == elf.SHT_DYNSYM {
		t.versions, _ = versions.Data()
	}
	t.globals = min(int(section.Info), t.count())
	names, err := file.Sections[section.Link].Data()
	t.names = unsafe.String(unsafe.SliceData(names), len(names)) // nothing else holds these bytes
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
	if offset := int(t.order.Uint32(raw)); offset < len(t.names) {
		e.Name, _, _ = strings.Cut(t.names[offset:], "\x00")
	}
	return e
}

func stringAt(names *elf.Section, offset uint64) string {
	value, _ := bufio.NewReaderSize(io.NewSectionReader(names, int64(offset), 1<<20), 128).ReadString(0)
	return strings.TrimSuffix(value, "\x00")
}

// readLinkage reads the dynamic section. debug/elf would read all names again for each question.
func (o *Object) readLinkage(file *elf.File) {
	var data []byte
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, _ := io.ReadAll(io.LimitReader(segment.Open(), syscall.PathMax))
			o.Interpreter = strings.TrimRight(string(path), "\x00")
		}
		if segment.Type == elf.PT_DYNAMIC {
			data = dynamicEntries(file, segment)
		}
	}
	section := file.SectionByType(elf.SHT_DYNAMIC)
	if o.LacksSections = data != nil && section == nil; section == nil {
		return
	}
	text := func(offset uint64) string { return stringAt(file.Sections[section.Link], offset) }
	width, number := 8, file.ByteOrder.Uint64
	if file.Class != elf.ELFCLASS64 {
		width, number = 4, func(b []byte) uint64 { return uint64(file.ByteOrder.Uint32(b)) }
	}
	for ; len(data) >= 2*width; data = data[2*width:] {
		switch tag, value := elf.DynTag(number(data)), number(data[width:]); tag {
		case elf.DT_NULL:
			return
		case elf.DT_AUDIT, elf.DT_DEPAUDIT:
			o.NamesAuditor = true
		case elf.DT_NEEDED:
			o.Needed = append(o.Needed, text(value))
		case elf.DT_SONAME:
			o.Soname = text(value)
		case elf.DT_RUNPATH, elf.DT_RPATH:
			if tag == elf.DT_RUNPATH || o.RunPath == nil { // the new tag overrules the old
				o.RunPath, o.IsRPath = strings.FieldsFunc(text(value), func(r rune) bool { return r == ':' }), tag == elf.DT_RPATH
			}
		case elf.DT_FLAGS:
			o.BindNow = elf.DynFlag(value)&elf.DF_BIND_NOW != 0
		}
	}
	o.NamesAuditor = true // the entries go on past those that were read, so they may
}

// dynamicEntries goes by their address, as the loader does, since the section table need not agree with that.
func dynamicEntries(file *elf.File, dynamic *elf.Prog) (data []byte) {
	for _, segment := range file.Progs {
		if offset := dynamic.Vaddr - segment.Vaddr; segment.Type == elf.PT_LOAD && offset < segment.Filesz {
			data = make([]byte, min(dynamic.Filesz, 1<<20))
			n, _ := segment.ReadAt(data, int64(offset))
			data = data[:n]
		}
	}
	return data
}
