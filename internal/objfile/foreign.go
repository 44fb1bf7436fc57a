package objfile

import (
	"bytes"
	"strings"
)

// ForeignFormat names what a file is, if that is something no Linux linker reads. It judges an
// archive by its first member.
func ForeignFormat(path string) (format string) {
	at := Location{Path: path}
	if archive, err := ReadArchive(path); err == nil {
		first := archive.MemberAt(archive.First)
		if strings.HasPrefix(first.Name, "#1/") { // BSD's form of a long name
			return MachO
		}
		at = first.Location
	}
	head, _ := at.head()
	for _, known := range foreignFormats {
		if bytes.HasPrefix(head, []byte(known.magic)) {
			format = known.name
		}
	}
	return format
}

const (
	LFSPointer = "a Git LFS pointer"
	MachO      = "built for macOS (Mach-O)"
	COFF       = "built for Windows (COFF)"
)

var foreignFormats = [...]struct{ magic, name string }{
	{"version https://git-lfs.github.com/spec/", LFSPointer},
	{"\xcf\xfa\xed\xfe", MachO}, {"\xce\xfa\xed\xfe", MachO}, {"\xca\xfe\xba\xbe", MachO},
	{"MZ\x90", COFF}, {"MZx", COFF}, {"\x64\x86", COFF}, {"\x64\xaa", COFF}, {"\x4c\x01", COFF}, {"\x00\x00\xff\xff", COFF},
}
