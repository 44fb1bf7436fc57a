package objfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// ErrDamaged reports an archive or a fat binary whose structure does not hold together.
var ErrDamaged = errors.New("damaged")

type Member struct {
	Location
	Name         string
	header, next int64
}

type IndexEntry struct {
	Symbol string
	Offset int64 // of the member's header
}

// ArchiveFile is a GNU archive, thin or not. Its members are read only when they are asked for.
type ArchiveFile struct {
	Path  string
	Index []IndexEntry // empty if the archive has none
	First int64        // the offset of the first member's header

	thin      bool
	longNames []byte
	members   []Member
	exported  map[string]bool
	nested    map[string]*ArchiveFile
}

func (a *ArchiveFile) Exports(name string) bool {
	if a.exported == nil {
		a.exported = make(map[string]bool, len(a.Index))
		for _, entry := range a.Index {
			a.exported[entry.Symbol] = true
		}
	}
	return a.exported[name]
}

const memberHeaderSize = 60

// ReadArchive reads the tables at the start of an archive.
func ReadArchive(path string) (*ArchiveFile, error) {
	archive := &ArchiveFile{Path: path, nested: map[string]*ArchiveFile{}}
	if err := (Location{Path: path}).Open(archive.readTables); err != nil {
		return nil, err
	}
	return archive, nil
}

func (a *ArchiveFile) damaged() error { return fmt.Errorf("archive %s is %w", a.Path, ErrDamaged) }

func (a *ArchiveFile) readTables(r *io.SectionReader) error {
	magic, _ := readAt(r, 0, int64(len(archiveMagic)))
	a.thin = string(magic) == thinMagic
	if !a.thin && string(magic) != archiveMagic {
		return a.damaged()
	}
	for a.First = int64(len(magic)); a.First < r.Size(); a.First += a.First % 2 {
		name, size, ok := readMemberHeader(r, a.First)
		width, isTable := map[string]int{"/": 4, "/SYM64/": 8, "//": 0}[name]
		if ok && !isTable {
			break
		}
		table, whole := readAt(r, a.First+memberHeaderSize, size)
		if ok && whole && width > 0 {
			ok = a.readIndex(table, width)
		}
		if !ok || !whole {
			return a.damaged()
		}
		a.First += memberHeaderSize + size
		if width == 0 {
			a.longNames = table
		}
	}
	return nil
}

// MemberAt returns the member whose header is at an offset. It has no path if the archive is damaged there.
func (a *ArchiveFile) MemberAt(offset int64) (member Member) {
	_ = Location{Path: a.Path}.Open(func(r *io.SectionReader) (err error) {
		member, err = a.readMember(r, offset)
		return err
	})
	return member
}

// Members lists the members that are not empty. A damaged archive has none.
func (a *ArchiveFile) Members() []Member {
	if a.members == nil {
		_ = Location{Path: a.Path}.Open(a.readMembers)
	}
	return a.members
}

func (a *ArchiveFile) readMembers(r *io.SectionReader) (err error) {
	var members []Member
	for member := (Member{next: a.First}); member.next < r.Size(); members = append(members, member) {
		member, err = a.readMember(r, member.next)
		if err != nil {
			return err
		}
	}
	a.members = lists.Filter(members, func(member Member) bool { return member.Path != "" })
	return nil
}

func (a *ArchiveFile) readMember(r *io.SectionReader, offset int64) (Member, error) {
	name, size, ok := readMemberHeader(r, offset)
	start := offset + memberHeaderSize
	if !ok || (!a.thin && size > r.Size()-start) {
		return Member{}, a.damaged()
	}
	member := Member{Name: memberName(name, a.longNames), header: offset, next: start}
	if a.thin {
		member.Path = fspath.JoinUnlessAbs(filepath.Dir(a.Path), member.Name)
		if _, origin, isNested := strings.Cut(name, ":"); isNested && name[0] == '/' {
			return a.nestedMember(member, origin)
		}
		return member, nil
	}
	member.next += size + size%2
	if size > 0 {
		member.Location = Location{a.Path, start, size}
	}
	return member, nil
}

// nestedMember follows a thin archive's entry "/123:456" to offset 456 of the archive that it names.
// ar flattens a thin archive that it is given, so that one is an ordinary archive.
func (a *ArchiveFile) nestedMember(entry Member, origin string) (Member, error) {
	origin, _, _ = strings.Cut(origin, " ")
	offset, err := strconv.ParseInt(origin, 10, 64)
	if err != nil {
		return Member{}, a.damaged()
	}
	if a.nested[entry.Path] == nil {
		a.nested[entry.Path], _ = ReadArchive(entry.Path)
	}
	inner := a.nested[entry.Path]
	if inner == nil || inner.thin {
		return Member{}, a.damaged()
	}
	member := inner.MemberAt(offset)
	if member.next == 0 {
		return Member{}, a.damaged()
	}
	member.header, member.next = entry.header, entry.next
	return member, nil
}

func readMemberHeader(r *io.SectionReader, offset int64) (name string, size int64, ok bool) {
	header, ok := readAt(r, offset, memberHeaderSize)
	if !ok || string(header[58:]) != "`\n" {
		return "", 0, false
	}
	size, err := strconv.ParseInt(string(bytes.TrimSpace(header[48:58])), 10, 64)
	return string(bytes.TrimRight(header[:16], " ")), size, err == nil && size >= 0
}

// memberName resolves "name/", and "/123", which is an offset into the table of long names.
func memberName(field string, longNames []byte) string {
	digits, isLong := strings.CutPrefix(field, "/")
	digits, _, _ = strings.Cut(strings.ReplaceAll(digits, ":", " "), " ")
	if offset, err := strconv.Atoi(digits); isLong && err == nil && offset >= 0 && offset < len(longNames) {
		name, _, _ := bytes.Cut(longNames[offset:min(len(longNames), offset+4096)], []byte("\n"))
		field = string(name)
	}
	return strings.TrimSuffix(field, "/")
}

// readIndex parses a count, that many member offsets, and that many names.
func (a *ArchiveFile) readIndex(table []byte, width int) bool {
	if len(table) < width {
		return len(table) == 0
	}
	number := func(i int) (n int64) {
		for _, b := range table[i*width : (i+1)*width] {
			n = n<<8 | int64(b)
		}
		return n
	}
	count := number(0)
	if count < 0 || count >= int64(len(table)/width) {
		return false
	}
	names := string(table[(int(count)+1)*width:])
	a.Index = make([]IndexEntry, count)
	for i := range a.Index {
		name, rest, ended := strings.Cut(names, "\x00")
		if !ended {
			return false
		}
		a.Index[i], names = IndexEntry{name, number(i + 1)}, rest
	}
	return true
}

// readAt returns exactly size bytes, without trusting size before it allocates.
func readAt(r *io.SectionReader, offset, size int64) ([]byte, bool) {
	if offset < 0 || size < 0 || size > r.Size()-offset {
		return nil, false
	}
	data := make([]byte, size)
	n, _ := r.ReadAt(data, offset)
	return data, int64(n) == size
}
