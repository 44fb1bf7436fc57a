package rewrite

import (
	"slices"

	"github.com/linkshim/linkshim/internal/rule"
)

// Clue is the lines of a saved log that point to one rule's cause.
type Clue struct {
	Rule string
	rule.Clue
}

// Clues returns those of all rules. A line belongs to the first that matches it.
func Clues() (clues []Clue) {
	for _, r := range ordered {
		for _, clue := range r.Clues {
			clue.Patterns = slices.Clone(clue.Patterns)
			clues = append(clues, Clue{r.Name, clue})
		}
	}
	return clues
}
