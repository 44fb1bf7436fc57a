package buildlog

import (
	"slices"
	"strings"
)

// index finds the places where one of many texts may stand. It looks at every fourth byte only,
// which makes a pass over a log several times faster than one search for each text.
type index struct {
	marks [1 << markBits]bool // by the hash of a window's bytes
	texts map[uint64][]placed
}

// placed is a text, and where in it a window starts.
type placed struct {
	text   string
	offset int
}

const (
	markBits = 16
	window   = 6
	stride   = 4
)

func windowAt(text string, at int) uint64 {
	_ = text[at+5]
	return uint64(text[at]) | uint64(text[at+1])<<8 | uint64(text[at+2])<<16 | uint64(text[at+3])<<24 | uint64(text[at+4])<<32 | uint64(text[at+5])<<40
}

func markOf(bytes uint64) uint64 { return bytes * 0x9E3779B97F4A7C15 >> (64 - markBits) }

// add takes a text of at least nine bytes, which holds a window at each of the stride's offsets.
func (x *index) add(text string) {
	if x.texts == nil {
		x.texts = map[uint64][]placed{}
	}
	for offset := range stride {
		bytes := windowAt(text, offset)
		if !slices.Contains(x.texts[bytes], placed{text, offset}) {
			x.marks[markOf(bytes)], x.texts[bytes] = true, append(x.texts[bytes], placed{text, offset})
		}
	}
}

// find returns where the first of the texts starts, or -1.
func (x *index) find(log string) int {
	for at := 0; at+window <= len(log); at += stride {
		bytes := windowAt(log, at)
		if !x.marks[markOf(bytes)] {
			continue
		}
		for _, p := range x.texts[bytes] {
			if start := at - p.offset; start >= 0 && strings.HasPrefix(log[start:], p.text) {
				return start
			}
		}
	}
	return -1
}
