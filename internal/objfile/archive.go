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
	Name string
}

// IndexEntry says which member defines a symbol.
type IndexEntry struct {
	Symbol string
	Member int
}

// Library is a GNU archive, thin or not.
type Library struct {
	Path    string
	Members []Member
	Index   []IndexEntry // empty if the archive has none

	exported map[string]struct{}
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

// ReadArchive reads the member list and the symbol index of an archive.
func ReadArchive(path string) (library *Library, err error) {
	err = Location{Path: path}.With(func(r *io.SectionReader) error {
		library, err = parseArchive(r, path)
		return err
	})
	return library, err
}

func parseArchive(r *io.SectionReader, path string) (*Library, error) {
	damaged := fmt.Errorf("archive %s is %w", path, ErrDamaged)
	magic, ok := readAt(r, 0, int64(len(archiveMagic)))
	thin := string(magic) == thinMagic
	if !ok || !thin && string(magic) != archiveMagic {
		return nil, damaged
	}
	library := &Library{Path: path}
	memberAt := map[int64]int{}
	tables := map[string][]byte{}
	for offset := int64(len(magic)); offset < r.Size(); offset += offset % 2 {
		name, size, ok := readMemberHeader(r, offset)
		start := offset + memberHeaderSize
		isTable := name == "/" || name == "/SYM64/" || name == "//"
		stored := isTable || !thin
		if !ok || stored && size > r.Size()-start {
			return nil, damaged
		}
		if isTable {
			tables[name], _ = readAt(r, start, size)
		} else if size > 0 {
			member := Member{Name: memberName(name, tables["//"]), Location: Location{path, start, size}}
			if thin {
				member.Location = Location{Path: relativeTo(filepath.Dir(path), member.Name)}
			}
			memberAt[offset] = len(library.Members)
			library.Members = append(library.Members, member)
		}
		if offset = start; stored {
			offset += size
		}
	}
	if !library.readIndex(tables["/"], 4, memberAt) || !library.readIndex(tables["/SYM64/"], 8, memberAt) {
		return nil, damaged
	}
	return library, nil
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

// relativeTo joins without cleaning: ".." after a symbolic link is the system's to resolve.
func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) || dir == "." {
		return path
	}
	return dir + "/" + path
}

// readIndex parses a count, that many member offsets, and that many names.
func (l *Library) readIndex(table []byte, width int, memberAt map[int64]int) bool {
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
	for i := range int(count) {
		member, known := memberAt[number(i+1)]
		name, rest, ended := strings.Cut(names, "\x00")
		if !known || !ended {
			return false
		}
		l.Index, names = append(l.Index, IndexEntry{name, member}), rest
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
