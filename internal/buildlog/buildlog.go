// Package buildlog finds the errors that rules know in a saved log.
package buildlog

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/linkshim/linkshim/internal/diagnose"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/toolchain"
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
	// MayBeRepaired is set if a build under linkshim can get past such an error.
	MayBeRepaired bool `json:"may_be_repaired,omitempty"`
}

const (
	// A longer line is read in pieces.
	chunkBytes = 1 << 20
	maxQuoted  = 300
)

// Scan reads a log of any size, and returns its errors in the order of their first lines.
// command is the one that wrote it, if that has just run here.
func Scan(log io.Reader, skip []string, command ...string) ([]*Match, error) {
	s := &scanner{skip: skip, matches: []*Match{}, byClue: map[*clue]*Match{}, compiled: map[*clue]*regexp.Regexp{}}
	reader := transform.NewReader(log, unicode.BOMOverride(transform.Nop))
	buffer := make([]byte, chunkBytes)
	for filled := 0; ; {
		n, err := io.ReadFull(reader, buffer[filled:])
		filled += n
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.scan(string(buffer[:filled]))
			return s.withFaultsOfSetUp(command), nil
		}
		if err != nil {
			return nil, err
		}
		end := bytes.LastIndexAny(buffer, "\r\n") + 1
		if end == 0 {
			end = filled - maxQuoted // so that a message at the cut stays whole in the next piece
		}
		s.scan(string(buffer[:end]))
		filled = copy(buffer, buffer[end:filled])
	}
}

type scanner struct {
	skip     []string
	matches  []*Match
	byClue   map[*clue]*Match
	compiled map[*clue]*regexp.Regexp
	lines    int // that have ended
	tail     string
}

// withFaultsOfSetUp adds the errors that Python, CMake or make print as they end a build.
func (s *scanner) withFaultsOfSetUp(command []string) []*Match {
	tail := quote.StripColour(s.tail)
	for _, f := range diagnose.FromText(tail, command, process.OwnEnvironment()) {
		_, after, _ := strings.Cut(tail, f.Subject)
		line := s.lines + 1 - strings.Count(after, "\n")
		s.matches = append(s.matches, &Match{Rule: f.Rule, Line: line, Text: excerpt(f.Subject, 0), Count: 1, Cause: f.Why, Fix: f.Fix})
	}
	return s.matches
}

func (s *scanner) scan(chunk string) {
	s.tail += chunk[max(0, len(chunk)-diagnose.MaxText):]
	s.tail = s.tail[max(0, len(s.tail)-diagnose.MaxText):]
	groups := lists.Filter(clues, func(g group) bool { return strings.Contains(chunk, g.word) || strings.Contains(chunk, "\x1b") })
	for line := range strings.Lines(chunk) {
		for part := range strings.SplitSeq(line, "\r") {
			if strings.Contains(part, "\x1b") {
				part = quote.StripColour(part)
			}
			s.judge(part, groups)
		}
		if strings.HasSuffix(line, "\n") {
			s.lines++
		}
	}
}

// judge counts a line for the first clue that matches it.
func (s *scanner) judge(line string, groups []group) {
	for _, g := range groups {
		if !strings.Contains(line, g.word) {
			continue
		}
		for i := range g.clues {
			c := &g.clues[i]
			if s.compiled[c] == nil {
				s.compiled[c] = regexp.MustCompile(c.pattern)
			}
			if s.compiled[c].MatchString(line) {
				s.count(c, line)
				return
			}
		}
	}
}

func (s *scanner) count(c *clue, line string) {
	if slices.Contains(s.skip, c.rule) {
		return
	}
	if s.byClue[c] == nil {
		at := s.compiled[c].FindStringSubmatchIndex(line)
		expand := func(text string) string { return string(s.compiled[c].ExpandString(nil, text, line, at)) }
		r, _ := rewrite.Lookup(c.rule)
		m := &Match{Rule: c.rule, Line: s.lines + 1, Text: excerpt(line, at[0]), Cause: expand(c.cause), Fix: cmp.Or(expand(c.fix), r.Fix)}
		m.MayBeRepaired = c.fix == ""
		if soname := expand("$soname"); evidence.IsCUDAFile(soname) {
			release, packages := toolchain.ReleaseOfSoname(soname, nil)
			m.Cause += "; it belongs to " + cmp.Or(release, "NVIDIA's libraries")
			m.Fix += "; to install it: " + packages.String()
		}
		s.byClue[c], s.matches = m, append(s.matches, m)
	}
	s.byClue[c].Count++
}

func excerpt(line string, at int) string {
	start := 0
	if len(line) > maxQuoted {
		start = max(0, min(at-maxQuoted/3, len(line)-maxQuoted))
	}
	return strings.Clone(strings.ToValidUTF8(strings.TrimSpace(line[start:min(len(line), start+maxQuoted)]), ""))
}
