// Package buildlog finds the errors that rules know in a saved log.
package buildlog

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/linkshim/linkshim/internal/ansi"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/rewrite"
)

// Match is one kind of error, at the first line that shows it.
type Match struct {
	Rule  string `json:"rule"`
	Line  int    `json:"line"`
	Text  string `json:"text"`
	Count int    `json:"count"` // of the lines like it
	Cause string `json:"cause"`
	Fix   string `json:"fix"`
}

const (
	// A longer line is read in pieces.
	chunkBytes = 1 << 20
	maxQuoted  = 300
)

// Scan reads a log of any size, and returns its errors in the order of their first lines.
func Scan(log io.Reader, skip []string) ([]*Match, error) {
	s := newScanner(skip)
	reader := transform.NewReader(log, unicode.BOMOverride(transform.Nop))
	buffer := make([]byte, chunkBytes)
	for filled := 0; ; {
		n, err := io.ReadFull(reader, buffer[filled:])
		filled += n
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.scan(buffer[:filled])
			return s.matches, nil
		}
		if err != nil {
			return nil, err
		}
		end := bytes.LastIndexAny(buffer, "\r\n") + 1
		if end == 0 {
			end = filled - maxQuoted // so that a message at the cut stays whole in the next piece
		}
		s.scan(buffer[:end])
		filled = copy(buffer, buffer[end:filled])
	}
}

type pattern struct {
	parts []string
	clue  *clue
}

type scanner struct {
	patterns []pattern
	index    index
	matches  []*Match
	byClue   map[*clue]*Match
	lines    int // before the chunk in hand
}

func newScanner(skip []string) *scanner {
	s := &scanner{matches: []*Match{}, byClue: map[*clue]*Match{}}
	for _, clue := range clues {
		if slices.Contains(skip, clue.Rule) {
			continue
		}
		for _, text := range clue.Patterns {
			parts := strings.Split(text, "*")
			s.patterns = append(s.patterns, pattern{parts, &clue})
			s.index.add(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))
		}
	}
	return s
}

func (s *scanner) scan(chunk []byte) {
	text := unsafe.String(unsafe.SliceData(chunk), len(chunk)) // nothing keeps it past this call
	if strings.IndexByte(text, '\x1b') >= 0 {
		text = ansi.Plain(text)
	}
	for {
		at := s.index.find(text)
		if at < 0 {
			break
		}
		start := strings.LastIndexAny(text[:at], "\r\n") + 1
		end := at + strings.IndexAny(text[at:], "\r\n")
		if end < at {
			end = len(text)
		}
		s.lines += strings.Count(text[:start], "\n")
		s.judge(text[start:end], at-start)
		text = text[end:]
	}
	s.lines += strings.Count(text, "\n")
}

// judge counts a line for the first clue that matches. at is where the line caught the index's eye.
func (s *scanner) judge(line string, at int) {
	found, isKnown := lists.Find(s.patterns, func(p pattern) bool { return p.matches(line) })
	if !isKnown {
		return
	}
	match := s.byClue[found.clue]
	if match == nil {
		r, _ := rewrite.Lookup(found.clue.Rule)
		match = &Match{
			Rule: r.Name, Line: s.lines + 1, Text: excerpt(line, at), Cause: found.clue.Cause,
			Fix: cmp.Or(found.clue.Fix, r.Fix),
		}
		s.byClue[found.clue], s.matches = match, append(s.matches, match)
	}
	match.Count++
}

func (p pattern) matches(line string) bool {
	for _, part := range p.parts {
		_, rest, found := strings.Cut(line, part)
		if !found {
			return false
		}
		line = rest
	}
	return true
}

func excerpt(line string, at int) string {
	start := 0
	if len(line) > maxQuoted {
		start = max(0, min(at-maxQuoted/3, len(line)-maxQuoted))
	}
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(line[start:min(len(line), start+maxQuoted)]), ""))
}
