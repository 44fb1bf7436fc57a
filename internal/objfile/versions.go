package objfile

import (
	"debug/elf"
	"maps"
	"slices"

	"github.com/linkshim/linkshim/internal/lists"
)

// Version is a symbol version that a linked file defines, or needs of a library.
type Version struct {
	Name     string
	Library  string // the soname, for one that is needed
	Optional bool
}

// Versions is a linked file's symbol versions, by the numbers that its symbols hold.
type Versions map[uint16]Version

// Versions reads the file's versions once. The file's own name, which stands first, is not one.
func (o *Object) Versions() Versions {
	if o.versions == nil {
		o.versions = Versions{}
		_ = o.withELF(func(file *elf.File) error {
			o.readVersions(file)
			return nil
		})
	}
	return o.versions
}

// readVersions does not use debug/elf, which would first read all of the symbols.
func (o *Object) readVersions(file *elf.File) {
	o.versions = Versions{}
	eachEntry(file, elf.SHT_GNU_VERDEF, 16, func(entry []byte, text func([]byte) string) {
		if number := file.ByteOrder.Uint16(entry[4:]); number > baseVersion {
			o.versions[number] = Version{Name: text(entry[file.ByteOrder.Uint32(entry[12:]):])}
		}
	})
	eachEntry(file, elf.SHT_GNU_VERNEED, 12, func(entry []byte, text func([]byte) string) {
		need := entry[file.ByteOrder.Uint32(entry[8:]):]
		for range file.ByteOrder.Uint16(entry[2:]) {
			isWeak := file.ByteOrder.Uint16(need[4:])&uint16(elf.VER_FLG_WEAK) != 0
			o.versions[file.ByteOrder.Uint16(need[6:])&^hiddenVersion] = Version{text(need[8:]), text(entry[4:]), isWeak}
			need = need[file.ByteOrder.Uint32(need[12:]):]
		}
	})
}

const (
	baseVersion   = 1
	hiddenVersion = 0x8000
)

// eachEntry walks a section whose entries hold, at nextAt, the distance to the next. text reads the
// string whose offset starts the given bytes. A damaged section panics, which withELF turns into an error.
func eachEntry(file *elf.File, kind elf.SectionType, nextAt int, use func(entry []byte, text func([]byte) string)) {
	section := file.SectionByType(kind)
	if section == nil {
		return
	}
	text := func(at []byte) string {
		return stringAt(file.Sections[section.Link], uint64(file.ByteOrder.Uint32(at)))
	}
	for data, _ := readStart(section, 1<<20); len(data) > 0; {
		use(data, text)
		next := file.ByteOrder.Uint32(data[nextAt:])
		if next == 0 {
			return
		}
		data = data[next:]
	}
}

// Defined returns the names of the versions that the file defines.
func (v Versions) Defined() []string {
	return v.names(func(version Version) bool { return version.Library == "" })
}

// Needed returns the names of the versions that the file needs.
func (v Versions) Needed() []string {
	return v.names(func(version Version) bool { return version.Library != "" })
}

func (v Versions) names(keep func(Version) bool) []string {
	return slices.Sorted(slices.Values(lists.Map(lists.Filter(slices.Collect(maps.Values(v)), keep), func(version Version) string { return version.Name })))
}

// VersionOf returns the version that one of the file's symbols has or needs. Its name is "" if there is none.
func (o *Object) VersionOf(s Symbol) Version {
	if s.version&^hiddenVersion <= baseVersion {
		return Version{}
	}
	return o.Versions()[s.version&^hiddenVersion]
}

func (o *Object) binds(definition Symbol, version string) bool {
	own := o.VersionOf(definition).Name
	if version == "" { // it takes the default version, or the oldest
		return definition.version&hiddenVersion == 0 || definition.version&^hiddenVersion <= baseVersion+1
	}
	return own == version || own == ""
}
