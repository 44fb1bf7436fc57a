package notes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/userdir"
	"github.com/linkshim/linkshim/test/harness"
)

func noted(t *testing.T) (object objfile.Location, path string) {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	object.Path = filepath.Join(t.TempDir(), "a.o")
	harness.Check(t, os.WriteFile(object.Path, []byte("code"), 0o600))
	harness.Check(t, Save(object.Path, Note{Args: []string{"a.cu"}}))
	if Load(object) == nil {
		t.Fatal("the note is not found")
	}
	return object, harness.Must(pathOf(userdir.Cache.Find(), object))(t)
}

func TestUntrustworthyNotesAreIgnored(t *testing.T) {
	for name, spoil := range map[string]func(object, note string) error{
		"changed object":  func(object, _ string) error { return os.WriteFile(object, []byte("CODE"), 0o600) },
		"cut short":       func(_, note string) error { return os.Truncate(note, 40) },
		"writable note":   func(_, note string) error { return os.Chmod(note, 0o620) },
		"writable folder": func(_, note string) error { return os.Chmod(filepath.Dir(note), 0o777) },
		"writable above":  func(string, string) error { return os.Chmod(os.Getenv("XDG_CACHE_HOME"), 0o777) },
	} {
		t.Run(name, func(t *testing.T) {
			object, note := noted(t)
			harness.Check(t, spoil(object.Path, note))
			if Load(object) != nil {
				t.Error("the note still counts")
			}
		})
	}
}

func TestStoreIsBounded(t *testing.T) {
	object, note := noted(t)
	for i := range 3 * maxPerFolder {
		harness.Check(t, os.WriteFile(fmt.Sprint(note, i), nil, 0o600))
	}
	harness.Check(t, Save(object.Path, Note{}))
	if entries := harness.Must(os.ReadDir(filepath.Dir(note)))(t); len(entries) > maxPerFolder || Load(object) == nil {
		t.Errorf("%d notes are left", len(entries))
	}
	if Save(object.Path, Note{Args: []string{strings.Repeat("x", maxNoteBytes)}}) == nil {
		t.Error("a note past the bound was saved")
	}
}
