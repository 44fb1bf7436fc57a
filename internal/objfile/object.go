package objfile

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Symbol is a global symbol.
type Symbol struct {
	Name      string
	Weak      bool
	Hidden    bool
	Versioned bool // a reference that is bound to a version of a needed library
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
	BindNow bool

	DeviceBytes     uint64 // the size of its embedded device code
	NeedsDeviceLink bool   // it holds relocatable device code
	HostLTO         bool   // it holds gcc's intermediate code
	Slim            bool   // and no machine code, so its symbols are unknown

	index map[string]struct{}
}

// Section names that nvcc gives to device code.
const (
	fatbinSection      = ".nv_fatbin"
	relocatableSection = "__nv_relfatbin"
)

// Prefixes of the symbols that tie relocatable device code to its device link. The rest of each
// name is the id of a module.
const (
	RegisterPrefix = "__cudaRegisterLinkedBinary_" // the device link defines it
	WrapperPrefix  = "__fatbinwrap_"               // the module defines it
)

// withELF parses the location for the duration of use.
func (l Location) withELF(use func(*elf.File) error) error {
	return l.With(func(section *io.SectionReader) (err error) {
		defer func() { // debug/elf does not promise to survive damaged files
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%s is damaged: %v", l.Path, cause)
			}
		}()
		var reader io.ReaderAt = section
		// One read of a small file costs less than the several that parsing would make.
		if section.Size() <= 32<<10 {
			data := make([]byte, section.Size())
			if _, err := io.ReadFull(section, data); err != nil {
				return err
			}
			reader = bytes.NewReader(data)
		}
		file, err := elf.NewFile(reader)
		if err != nil {
			return err
		}
		return use(file)
	})
}

// ReadObject reads the symbols of an ELF file or archive member.
func ReadObject(at Location, name string) (*Object, error) {
	o := &Object{Location: at, Name: name}
	err := at.withELF(func(file *elf.File) error {
		o.Header = Header{Kind: Relocatable, Machine: file.Machine}
		read := file.Symbols
		if file.Type != elf.ET_REL {
			o.Kind, read = Shared, file.DynamicSymbols
			o.readDynamic(file)
		}
		o.readSections(file)
		symbols, err := read()
		if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
			return err
		}
		o.readSymbols(symbols)
		return nil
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
		o.HostLTO = o.HostLTO || strings.HasPrefix(section.Name, ".gnu.lto_")
	}
}

func (o *Object) readSymbols(symbols []elf.Symbol) {
	for i := range symbols {
		s := &symbols[i]
		if elf.ST_BIND(s.Info) == elf.STB_LOCAL {
			continue
		}
		symbol := Symbol{Name: s.Name, Weak: elf.ST_BIND(s.Info) == elf.STB_WEAK, Hidden: isHidden(s), Versioned: s.Library != ""}
		switch {
		case s.Name == "__gnu_lto_slim":
			o.Slim = true
		case s.Section == elf.SHN_UNDEF:
			o.Undefined = append(o.Undefined, symbol)
		default:
			o.Defined = append(o.Defined, symbol)
		}
	}
}

func isHidden(s *elf.Symbol) bool {
	visibility := elf.ST_VISIBILITY(s.Other)
	return visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
}

func (o *Object) readDynamic(file *elf.File) {
	o.Needed, _ = file.DynString(elf.DT_NEEDED)
	if names, _ := file.DynString(elf.DT_SONAME); len(names) > 0 {
		o.Soname = names[0]
	}
	paths, _ := file.DynString(elf.DT_RUNPATH)
	if len(paths) == 0 {
		paths, _ = file.DynString(elf.DT_RPATH)
	}
	o.RunPath = strings.FieldsFunc(strings.Join(paths, ":"), func(r rune) bool { return r == ':' })
	flags, _ := file.DynValue(elf.DT_FLAGS)
	o.BindNow = slices.ContainsFunc(flags, func(f uint64) bool { return elf.DynFlag(f)&elf.DF_BIND_NOW != 0 })
}

// Exports reports whether the object defines the symbol.
func (o *Object) Exports(name string) bool {
	if o.index == nil {
		o.index = make(map[string]struct{}, len(o.Defined))
		for _, s := range o.Defined {
			o.index[s.Name] = struct{}{}
		}
	}
	_, found := o.index[name]
	return found
}

// Suffixes returns what follows the prefix in the names of the symbols that have it.
func Suffixes(symbols []Symbol, prefix string) (suffixes []string) {
	for _, s := range symbols {
		if suffix, found := strings.CutPrefix(s.Name, prefix); found {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes
}
