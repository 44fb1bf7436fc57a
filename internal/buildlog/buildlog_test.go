package buildlog

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/rewrite"
	"github.com/linkshim/linkshim/test/harness"
)

func rulesIn(t *testing.T, log io.Reader) string {
	t.Helper()
	return strings.Join(lists.Map(harness.Must(Scan(log, nil))(t), func(m *Match) string { return fmt.Sprint(m.Rule, ":", m.Line, "x", m.Count) }), " ")
}

func TestEveryPatternIsFoundAtAnyOffset(t *testing.T) {
	for _, clue := range clues {
		for _, text := range clue.Patterns {
			for offset := range stride {
				matches := harness.Must(Scan(strings.NewReader(strings.Repeat(" ", offset)+strings.ReplaceAll(text, "*", " ")), nil))(t)
				if len(matches) != 1 || matches[0].Rule != clue.Rule {
					t.Fatalf("%s's %q is not found, or an earlier rule takes it: %v", clue.Rule, text, matches)
				}
			}
		}
	}
}

func TestARulesClueFindsOneOfItsSymptoms(t *testing.T) {
	for _, clue := range clues {
		r, _ := rewrite.Lookup(clue.Rule)
		// The tools' own prefixes are not part of a symptom.
		log := "ld: error: " + strings.Join(r.Symptoms, "\nld: error: ")
		if found := rulesIn(t, strings.NewReader(log)); !strings.Contains(found, r.Name+":") {
			t.Errorf("the symptoms of %s give %q", r.Name, found)
		}
	}
}

func TestDecorationChangesNothing(t *testing.T) {
	lines := []string{"g++ -Werror -o app", "ld: cannot find -lcudart", "ImportError: libnvrtc.so.12: cannot open shared object file", "ld: cannot find -lcublas"}
	const want = "library-path:2x2 loader-path:3x1"
	for name, decorate := range map[string]func(string) string{
		"plain":  func(line string) string { return line + "\n" },
		"CRLF":   func(line string) string { return line + "\r\n" },
		"Docker": func(line string) string { return "#12 3.141 " + line + "\n" },
		"CI":     func(line string) string { return "2025-01-02T03:04:05.678Z       " + line + "\n" },
		"colour": func(line string) string { return strings.ReplaceAll(line, " ", "\x1b[01;31m\x1b[K \x1b[m") + "\n" },
	} {
		if got := rulesIn(t, strings.NewReader(strings.Join(lists.Map(lines, decorate), ""))); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	wide := harness.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Join(lines, "\r\n")))(t)
	if got := rulesIn(t, strings.NewReader(wide)); got != want {
		t.Errorf("UTF-16: got %s", got)
	}
}

func TestAnErrorAtTheEdgeOfAChunk(t *testing.T) {
	for _, filler := range []string{"\n", "x"} {
		for short := range 30 {
			log := strings.Repeat(filler, chunkBytes-short) + " cannot find -lcudart "
			if got := rulesIn(t, strings.NewReader(log)); !strings.HasPrefix(got, "library-path:") || !strings.HasSuffix(got, "x1") {
				t.Errorf("%d bytes before the edge: got %q", short, got)
			}
		}
	}
}
