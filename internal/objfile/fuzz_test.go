package objfile

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func sectionOf(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func memberHeader(name string, size int) string { return fmt.Sprintf("%-48s%-10d`\n", name, size) }

func FuzzArchive(f *testing.F) {
	tables := memberHeader("/", 10) + "\x00\x00\x00\x01\x00\x00\x00\x92f\x00" + memberHeader("//", 8) + "long.o/\n"
	f.Add([]byte(archiveMagic + tables + memberHeader("/0", 3) + "abc\n" + memberHeader("b.o/", 0)))
	f.Add([]byte(thinMagic + tables + memberHeader("/0", 300)))
	f.Add([]byte(archiveMagic + memberHeader("/SYM64/", 8) + "\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		library := &ArchiveFile{Path: "a.a"}
		if library.readTables(sectionOf(data)) != nil {
			return
		}
		_ = library.readMembers(sectionOf(data))
		members := library.members
		for _, entry := range library.Index {
			member, _ := library.readMember(sectionOf(data), entry.Offset)
			members = append(members, member)
		}
		for _, m := range members {
			if m.Offset < 0 || m.Size < 0 || m.Offset+m.Size > int64(len(data)) {
				t.Fatalf("%+v lies outside the archive", m)
			}
		}
	})
}

func FuzzScript(f *testing.F) {
	f.Add(`/* c */ GROUP ( a "b c" AS_NEEDED ( -lz ) ) x = 1;`)
	f.Add(`INPUT(") /*`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, input := range parseScript(text).Inputs {
			if !strings.Contains(text, input.Name) {
				t.Fatalf("%q is not in the script", input.Name)
			}
		}
	})
}

func FuzzFatbin(f *testing.F) {
	entry := make([]byte, 64)
	entry[0], entry[4], entry[28] = byte(Cubin), 64, 90
	f.Add(append([]byte("\x50\xed\x55\xba\x01\x00\x10\x00\x40\x00\x00\x00\x00\x00\x00\x00"), entry...))
	f.Fuzz(func(t *testing.T, data []byte) {
		images, _ := parseFatbins(sectionOf(data))
		if len(images)*imageHeaderSize > len(data) {
			t.Fatalf("%d images in %d bytes", len(images), len(data))
		}
		_ = releaseByFormat(images).String()
	})
}

func FuzzELF(f *testing.F) {
	box := harness.New(f)
	box.MustRun(f, harness.Plain, `echo 'int f(void); int g(void) { return f(); }' | gcc -fPIC -xc -c - -o a.o
		gcc -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro,-soname,a a.o -o a.so`)
	f.Add([]byte(box.Read(f, "a.o")))
	f.Add([]byte(box.Read(f, "a.so")))
	at := Location{Path: filepath.Join(f.TempDir(), "input")}
	f.Fuzz(func(t *testing.T, data []byte) {
		harness.Check(t, os.WriteFile(at.Path, data, 0o600))
		_ = at.Images()
		_ = at.PICLevel()
		if o, err := Read(at.Path); err == nil && (len(o.Definitions())+len(o.Undefined))*elf.Sym32Size > len(data) {
			t.Fatalf("%d bytes hold more symbols than fit", len(data))
		}
	})
}
