package objfile

import (
	"debug/elf"
)

// Version is a symbol version that a linked file defines, or needs of a library.
type Version struct {
	Name     string
	Library  string // the soname, for one that is needed
	Optional bool
}

// Versions is a linked file's symbol versions. The file's own name, which stands first, is not one.
type Versions struct {
	Defined []string
	Needed  []Version

	byIndex map[uint16]Version
}

const (
	baseVersion   = 1
	hiddenVersion = 0x8000
)

// Versions reads the file's versions once.
func (o *Object) Versions() *Versions {
	if o.versions == nil {
		o.versions = &Versions{byIndex: map[uint16]Version{}}
		_ = o.withELF(func(file *elf.File) error { return o.versions.read(file, &o.dynamic) })
	}
	return o.versions
}

// read does not use debug/elf, which first copies all the symbols' names: a fifth of the time of a verdict on PyTorch.
func (v *Versions) read(file *elf.File, symbols *symbolTable) error {
	half, word := file.ByteOrder.Uint16, file.ByteOrder.Uint32
	text := func(at []byte) string { return symbols.stringAt(uint64(word(at))) }
	// Each entry holds the distance to the next. A damaged one panics, which withELF turns into an error.
	entries := func(kind elf.SectionType, nextAt int) (all [][]byte) {
		if section := file.SectionByType(kind); section != nil {
			data, _ := section.Data()
			for all = append(all, data); word(data[nextAt:]) != 0; all = append(all, data) {
				data = data[word(data[nextAt:]):]
			}
		}
		return all
	}
	for _, entry := range entries(elf.SHT_GNU_VERDEF, 16) {
		if index, name := half(entry[4:]), text(entry[word(entry[12:]):]); index > baseVersion {
			v.Defined, v.byIndex[index] = append(v.Defined, name), Version{Name: name}
		}
	}
	for _, entry := range entries(elf.SHT_GNU_VERNEED, 12) {
		need, library := entry[word(entry[8:]):], text(entry[4:])
		for range half(entry[2:]) {
			version := Version{text(need[8:]), library, half(need[4:])&uint16(elf.VER_FLG_WEAK) != 0}
			v.Needed, v.byIndex[half(need[6:])&^hiddenVersion] = append(v.Needed, version), version
			need = need[word(need[12:]):]
		}
	}
	return nil
}

// VersionOf returns the version that one of the file's symbols has or needs. Its name is "" if there is none.
func (o *Object) VersionOf(s Symbol) Version {
	if s.version&^hiddenVersion <= baseVersion {
		return Version{}
	}
	return o.Versions().byIndex[s.version&^hiddenVersion]
}

// DefinesVersioned reports whether the loader takes a definition of this file for a reference that needs a version, or none.
func (o *Object) DefinesVersioned(s HashedName, version string) bool {
	return o.defines(s, func(definition Symbol) bool {
		if version == "" { // it takes the default version, or the oldest
			return definition.version&hiddenVersion == 0 || definition.version&^hiddenVersion <= baseVersion+1
		}
		own := o.VersionOf(definition).Name
		return own == version || own == ""
	})
}
