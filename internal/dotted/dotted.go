// Package dotted reads and compares versions such as 12.9 and 3.4.30.
package dotted

import (
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/lists"
)

// Version is the numbers of a dotted version, as many as are known. An empty one is unknown.
type Version []int

// Parse reads the version that the text starts with, after any spaces.
func Parse(text string) (v Version) {
	for text = strings.TrimLeft(text, " \t"); ; text = text[1:] {
		rest := strings.TrimLeft(text, "0123456789")
		number, err := strconv.Atoi(text[:len(text)-len(rest)])
		if err != nil {
			return v
		}
		v, text = append(v, number), rest
		if !strings.HasPrefix(text, ".") {
			return v
		}
	}
}

// After reads the version that follows the first use of a phrase.
func After(text, phrase string) Version {
	_, rest, _ := strings.Cut(text, phrase)
	return Parse(rest)
}

// Newest returns the highest version among names such as GLIBC_2.27 that start with the prefix.
func Newest(names []string, prefix string) (newest Version) {
	for _, name := range names {
		if text, found := strings.CutPrefix(name, prefix); found && slices.Compare(Parse(text), newest) > 0 {
			newest = Parse(text)
		}
	}
	return newest
}

// IsKnown reports whether at least the major version is known.
func (v Version) IsKnown() bool { return len(v) > 0 }

// Major is the first number, or 0 if that is unknown.
func (v Version) Major() int {
	if len(v) == 0 {
		return 0
	}
	return v[0]
}

// MajorMinor is the major and the minor version, as far as they are known.
func (v Version) MajorMinor() Version { return v[:min(len(v), 2)] }

// Before reports whether v is surely older than the other. Only numbers that both have count, so
// 12 is neither before 12.9 nor after it.
func (v Version) Before(other Version) bool {
	n := min(len(v), len(other))
	return slices.Compare(v[:n], other[:n]) < 0
}

func (v Version) String() string { return strings.Join(lists.Map(v, strconv.Itoa), ".") }
