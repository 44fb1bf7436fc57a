package command

import (
	"sort"
	"strings"
)

// form is how an option takes its value.
type form uint8

const (
	flag     form = iota // none
	separate             // the next word, or after "="
	joined               // the next word, or the rest of this one
	prefix               // the rest of this word
)

type option struct {
	name string
	form form
	role Role
}

// match is a word that was recognised as an option.
type match struct {
	option  *option
	value   string
	pending bool // the value is the next word
}

// lookup finds the longest option of a sorted table that the word can be a use of.
func lookup(table []option, word string, mayJoin bool) (match, bool) {
	at := sort.Search(len(table), func(i int) bool { return table[i].name > word })
	for at--; at >= 0 && table[at].name[:2] == word[:2]; at-- {
		o := &table[at]
		rest, found := strings.CutPrefix(word, o.name)
		switch {
		case !found:
		case rest == "":
			return match{option: o, pending: o.form == separate || o.form == joined}, true
		case o.form == separate && rest[0] == '=':
			return match{option: o, value: rest[1:]}, true
		case o.form == prefix, o.form == joined && mayJoin:
			return match{option: o, value: rest}, true
		}
	}
	return match{}, false
}

// recognise reads a word of two or more bytes that starts with a dash.
func (g Grammar) recognise(word string) (match, bool) {
	switch g {
	case LD:
		// ld takes its long options with one dash or two, and joins a value only to a single letter.
		if len(word) > 2 && word[1] == '-' {
			return lookup(ldOptions[:], word[1:], false)
		}
		return lookup(ldOptions[:], word, true)
	case Nvcc:
		return recogniseNvcc(word)
	default:
		return lookup(gccOptions[:], word, true)
	}
}

// TakesValue reports whether the word is an option that takes the next word as its value.
func (g Grammar) TakesValue(word string) bool {
	if !isOption(word) {
		return false
	}
	m, _ := g.recognise(word)
	return m.pending
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }
