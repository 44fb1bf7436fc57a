package objfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
)

// ErrDamaged reports an archive or a fat binary whose structure does not hold together.
var ErrDamaged = errors.New("damaged")

// Member is one file of an archive.
type Member struct {
	Location
	Name         string
	header, next int64
}

// IndexEntry says which member defines a symbol.
type IndexEntry struct {
	Symbol string
	Offset int64 // of the member's header
}

// Library is a GNU archive, thin or not. Its members are read only when they are asked for.
type Library struct {
	Path  string
	Index []IndexEntry // empty if the archive has none
	First int64        // the offset of the first member's header

	thin      bool
	longNames []byte
	exported  map[string]struct{}
}

// Exports reports whether a member defines the symbol.
func (l *Library) Exports(name string) bool {
	if l.exported == nil {
		l.exported = make(map[string]struct{}, len(l.Index))
		for _, entry := range l.Index {
			l.exported[entry.Symbol] = struct{}{}
		}
	}
	_, found := l.exported[name]
	return found
}

const memberHeaderSize = 60

// ReadArchive reads the tables at the start of an archive.
func ReadArchive(path string) (*Library, error) {
	library := &Library{Path: path}
	if err := (Location{Path: path}).With(library.readTables); err != nil {
		return nil, err
	}
	return library, nil
}

func (l *Library) damaged() error { return fmt.Errorf("archive %s is %w", l.Path, ErrDamaged) }

func (l *Library) readTables(r *io.SectionReader) error {
	magic, _ := readAt(r, 0, int64(len(archiveMagic)))
	if l.thin = string(magic) == thinMagic; !l.thin && string(magic) != archiveMagic {
		return l.damaged()
	}
	for l.First = int64(len(magic)); l.First < r.Size(); l.First += l.First % 2 {
		name, size, ok := readMemberHeader(r, l.First)
		width, isTable := map[string]int{"/": 4, "/SYM64/": 8, "//": 0}[name]
		if ok && !isTable {
			break
		}
		table, whole := readAt(r, l.First+memberHeaderSize, size)
		if !ok || !whole || width > 0 && !l.readIndex(table, width) {
			return l.damaged()
		}
		if l.First += memberHeaderSize + size; width == 0 {
			l.longNames = table
		}
	}
	return nil
}

// MemberAt returns the member whose header is at an offset.
func (l *Library) MemberAt(offset int64) (member Member, err error) {
	err = Location{Path: l.Path}.With(func(r *io.SectionReader) error {
		member, err = l.readMember(r, offset)
		return err
	})
	return member, err
}

// Members lists the members that are not empty.
func (l *Library) Members() (members []Member, err error) {
	err = Location{Path: l.Path}.With(func(r *io.SectionReader) error {
		members, err = l.readMembers(r)
		return err
	})
	return members, err
}

func (l *Library) readMembers(r *io.SectionReader) (members []Member, err error) {
	for member := (Member{next: l.First}); member.next < r.Size(); {
		if member, err = l.readMember(r, member.next); err != nil {
			return nil, err
		}
		if member.Path != "" {
			members = append(members, member)
		}
	}
	return members, nil
}

func (l *Library) readMember(r *io.SectionReader, offset int64) (Member, error) {
	name, size, ok := readMemberHeader(r, offset)
	start := offset + memberHeaderSize
	if !ok || !l.thin && size > r.Size()-start {
		return Member{}, l.damaged()
	}
	member := Member{Name: memberName(name, l.longNames), header: offset, next: start}
	if l.thin {
		member.Path = RelativeTo(filepath.Dir(l.Path), member.Name)
	} else if member.next += size + size%2; size > 0 {
		member.Location = Location{l.Path, start, size}
	}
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
	digits, _, _ = strings.Cut(digits, " ")
	if offset, err := strconv.Atoi(digits); isLong && err == nil && offset >= 0 && offset < len(longNames) {
		name, _, _ := bytes.Cut(longNames[offset:min(len(longNames), offset+4096)], []byte("\n"))
		field = string(name)
	}
	return strings.TrimSuffix(field, "/")
}

// RelativeTo joins without cleaning: ".." after a symbolic link is the system's to resolve.
func RelativeTo(dir, path string) string {
	if filepath.IsAbs(path) || dir == "." {
		return path
	}
	return dir + "/" + path
}

// readIndex parses a count, that many member offsets, and that many names.
func (l *Library) readIndex(table []byte, width int) bool {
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
	l.Index = make([]IndexEntry, count)
	for i := range l.Index {
		name, rest, ended := strings.Cut(names, "\x00")
		if !ended {
			return false
		}
		l.Index[i], names = IndexEntry{name, number(i + 1)}, rest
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
