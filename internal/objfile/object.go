package objfile

import (
	"debug/elf"
	"fmt"
	"io"
	"strings"
)

// Symbol is a global symbol.
type Symbol struct {
	Name      string
	Weak      bool
	Hidden    bool
	Versioned bool // a reference that is bound to a version of a needed library

	version uint16
}

// Object is the link-time view of an ELF file: a relocatable object, a library or a program.
type Object struct {
	Location
	Header
	Name               string // for people: a path, or archive(member)
	Defined, Undefined []Symbol

	// Of a linked file.
	Soname  string
	Needed  []string
	RunPath []string
	// IsRPath is set if RunPath has the old tag, which also serves the libraries that this file loads.
	IsRPath bool
	BindNow bool
	// Interpreter is the loader that starts a program.
	Interpreter string
	// NamesAuditor is set if the loader would run a library for it, even just to list the others.
	NamesAuditor bool
	// LacksSections is set if it was stripped of the table that leads to its names and symbols.
	LacksSections bool

	DeviceBytes       uint64 // the size of its embedded device code
	NeedsDeviceLink   bool   // it holds relocatable device code
	AwaitsClangLink   bool   // it holds relocatable device code in clang's own form
	ListsClangKernels bool   // it has the table by which clang registers such code
	HostLTO           bool   // it holds gcc's intermediate code
	Slim              bool   // and no machine code, so its symbols are unknown

	index    map[string][]Symbol
	hashed   *hashTable
	versions *Versions
}

// Section names that nvcc gives to device code.
const (
	fatbinSection      = ".nv_fatbin"
	relocatableSection = "__nv_relfatbin"
)

// withELF parses the location for the duration of use.
func (l Location) withELF(use func(*elf.File) error) error {
	return l.With(func(r *io.SectionReader) error { return parseELF(l.Path, r, use) })
}

func parseELF(path string, reader io.ReaderAt, use func(*elf.File) error) (err error) {
	defer func() { // debug/elf does not promise to survive damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s is damaged: %v", path, cause)
		}
	}()
	file, err := elf.NewFile(reader)
	if err != nil {
		return err
	}
	return use(file)
}

// ReadObject reads the symbols of an ELF file or archive member.
func ReadObject(at Location, name string) (*Object, error) {
	o := &Object{Location: at, Name: name}
	err := at.withELF(func(file *elf.File) error {
		o.Header = Header{Kind: Relocatable, Machine: file.Machine, Is32Bit: file.Class == elf.ELFCLASS32}
		kind := elf.SHT_SYMTAB
		if file.Type != elf.ET_REL {
			o.Kind, kind = Shared, elf.SHT_DYNSYM
			o.readLinkage(file)
		}
		o.readSections(file)
		table, err := readTable(file, kind)
		o.readSymbols(&table)
		return err
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

func (o *Object) readSections(file *elf.File) {
	for _, section := range file.Sections {
		if section.Name == fatbinSection || section.Name == relocatableSection {
			o.DeviceBytes += section.Size
			o.NeedsDeviceLink = o.NeedsDeviceLink || section.Name == relocatableSection
		}
		isKernelTable := strings.HasSuffix(section.Name, "_offload_entries") || section.Name == "cuda_offloading_entries"
		o.AwaitsClangLink = o.AwaitsClangLink || section.Name == ".llvm.offloading"
		o.ListsClangKernels = o.ListsClangKernels || isKernelTable
		o.HostLTO = o.HostLTO || strings.HasPrefix(section.Name, ".gnu.lto_")
	}
}

func (o *Object) readSymbols(table *symbolTable) {
	o.Defined, o.Undefined = make([]Symbol, 0, table.count()-table.globals), nil
	for i := table.globals; i < table.count(); i++ {
		switch e := table.at(i); {
		case e.local:
		case e.Name == "__gnu_lto_slim":
			o.Slim = true
		case e.undefined:
			o.Undefined = append(o.Undefined, e.Symbol)
		default:
			o.Defined = append(o.Defined, e.Symbol)
		}
	}
}

func (o *Object) Exports(name string) bool {
	if o.hashed != nil {
		return o.hashed.has(HashName(name), func(Symbol) bool { return true })
	}
	if o.index == nil {
		o.index = make(map[string][]Symbol, len(o.Defined))
		for i, s := range o.Defined {
			if earlier, hasOtherVersion := o.index[s.Name]; hasOtherVersion {
				o.index[s.Name] = append(earlier, s)
			} else {
				o.index[s.Name] = o.Defined[i : i+1 : i+1]
			}
		}
	}
	return o.index[name] != nil
}
