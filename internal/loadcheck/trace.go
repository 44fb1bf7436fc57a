package loadcheck

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/lists"
)

// failedLoad is a start of a program, or a dlopen, that the real loader did not complete.
type failedLoad struct {
	file     string   // empty if the loader did not find it
	name     string   // as it was asked for
	by       string   // the library that called dlopen
	before   []string // what the process held already
	mapped   []string // what the loader had found for this load
	notFound []string
	symbol   string // the one that it stopped at
}

// readTrace reads what glibc's loader writes for one process under LD_DEBUG=files,libs.
func readTrace(log io.Reader) []failedLoad {
	var t trace
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		_, line, _ := strings.Cut(lines.Text(), ":\t")
		t.read(strings.TrimSpace(line))
	}
	t.finish()
	if t.lastError != nil { // nothing came after it, so a call that is bound lazily has ended the process
		t.failures = append(t.failures, *t.lastError)
	}
	return t.failures
}

type trace struct {
	loaded    []string
	current   *failedLoad // a load that has not reached its constructors
	sought    string      // a name that has no file yet
	tried     string
	lastError *failedLoad
	failures  []failedLoad
}

func (t *trace) read(line string) {
	if line == "" {
		return
	}
	t.lastError = nil
	subject, event, _ := strings.Cut(strings.TrimPrefix(line, "file="), " [0];  ")
	switch {
	case strings.HasPrefix(event, "dynamically loaded by "):
		t.finish()
		t.current = &failedLoad{name: subject, by: fileIn(event), before: slices.Clone(t.loaded)}
		t.seek(subject)
	case strings.HasPrefix(event, "needed by "):
		if t.current == nil { // a program starts, perhaps in the place of another
			t.loaded = nil
			t.current = &failedLoad{name: fileIn(event), file: fileIn(event)}
		}
		t.seek(subject)
	case strings.HasPrefix(line, "trying file="):
		t.tried = strings.TrimPrefix(line, "trying file=")
	case event == "generating link map" && t.current != nil:
		t.current.file, t.sought = cmp.Or(t.current.file, t.tried), ""
		t.current.mapped = append(t.current.mapped, t.tried)
	case strings.HasPrefix(line, "opening file=") && t.current != nil && !strings.HasPrefix(line, "opening file="+t.current.file+" ["):
		t.finish() // a later dlopen, of a file that is loaded already
	case strings.HasPrefix(line, "calling init: "), strings.HasPrefix(line, "opening file="):
		if t.current != nil {
			t.loaded, t.current = append(t.loaded, t.current.mapped...), nil
		}
	case strings.Contains(line, "undefined symbol: ") && strings.HasSuffix(line, "(fatal)"):
		_, symbol, _ := strings.Cut(line, "undefined symbol: ")
		symbol = strings.TrimSuffix(strings.Fields(symbol)[0], ",")
		if t.current != nil {
			t.current.symbol = symbol
		} else {
			file, _, _ := strings.Cut(line, ": error: ")
			t.lastError = &failedLoad{name: file, file: file, before: lists.Without(t.loaded, func(path string) bool { return path == file }), symbol: symbol}
		}
	}
}

func fileIn(event string) string {
	_, file, _ := strings.Cut(event, " by ")
	return strings.TrimSuffix(file, " [0]")
}

// seek starts on a name. One that turns out to be a file that is loaded already gets no link map.
func (t *trace) seek(name string) { t.sought, t.tried = name, name }

func (t *trace) finish() {
	if t.current == nil {
		return
	}
	if t.sought != "" && !fspath.Exists(t.tried) {
		t.current.notFound = []string{t.sought}
	}
	t.failures, t.current, t.sought = append(t.failures, *t.current), nil, ""
}
