package quote

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestQuotedWordsComeBackFromShells(t *testing.T) {
	parts := []string{
		"a", " ", "'", `"`, `\`, "#", "~", "$(echo x)", "`", "*", "\n", "\r", "\x1b[2J", "\xff", "é", "!", "{a,b}", "=", ";", "\u202e", "7",
	}
	r := rand.New(rand.NewPCG(5, 5))
	words := []string{""}
	for range 500 {
		word := ""
		for range r.IntN(4) + 1 {
			word += parts[r.IntN(len(parts))]
		}
		words = append(words, word)
	}
	line := Words(words...)
	if Printable(line) != line {
		t.Errorf("a terminal would act on %q", line)
	}
	got := strings.Split(string(harness.Must(exec.Command("bash", "-c", `printf '%s\0' `+line).Output())(t)), "\x00")
	for i, word := range words {
		if i >= len(got) || got[i] != word {
			t.Fatalf("%q, quoted as %s, did not come back", word, Words(word))
		}
	}
}
