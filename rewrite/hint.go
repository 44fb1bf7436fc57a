package rewrite

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ianlancetaylor/demangle"

	"github.com/linkshim/linkshim/command"
)

// The tool's messages are only hints. GNU tools translate theirs, so for those these functions
// look at nothing but the names of symbols, files and options.

func (p *pass) said(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(p.messages, text) })
}

// linkerFailed tells a failure of the host linker from one of the steps before it.
func (p *pass) linkerFailed() bool {
	return p.cmd.Tool.Grammar == command.LD || p.said("collect2", "linker command failed")
}

func (p *pass) nvlinkFailed() bool { return p.said("nvlink fatal", "nvlink error") }

// mentions reports whether the messages name a symbol, mangled or not.
func (p *pass) mentions(symbol string) bool {
	words := p.words.get(func() map[string]bool {
		words := map[string]bool{}
		for word := range strings.FieldsFuncSeq(p.messages, func(r rune) bool { return !isIdentifier(r) }) {
			words[word] = true
		}
		return words
	})
	return words[symbol] || strings.HasPrefix(symbol, "_Z") && p.said(demangled(symbol))
}

// demangled is a symbol as the linkers print it.
func demangled(symbol string) string {
	if len(symbol) > 4096 { // demangling can take far more than linear time
		return symbol
	}
	return demangle.Filter(symbol, demangle.MaxLength(12))
}

func isIdentifier(r rune) bool {
	return r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// quotedSymbols returns the plain symbol names that the linker's messages quote.
func (p *pass) quotedSymbols() (symbols []string) {
	if p.look != AfterFailure {
		return nil
	}
	seen := map[string]bool{}
	for line := range strings.Lines(p.messages) {
		// A line that ends in a colon only names the function that the next one is about.
		if strings.HasSuffix(strings.TrimSpace(line), ":") || strings.Contains(line, " | ") {
			continue
		}
		for _, opener := range [...]string{"`", "'", "\"", "‘", "“", "„", "»", "«", "「", "symbol: "} {
			for _, rest := range strings.Split(line, opener)[1:] {
				rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) })
				after := strings.TrimLeftFunc(rest, isIdentifier)
				name := rest[:len(rest)-len(after)]
				if name != "" && !seen[name] && (after == "" || !strings.ContainsAny(after[:1], "(:<./-")) {
					seen[name], symbols = true, append(symbols, name)
				}
			}
		}
	}
	return symbols
}

// quotedAfter returns what stands in single quotes after each use of a phrase of nvcc or nvlink.
func (p *pass) quotedAfter(phrase string) (values []string) {
	for _, rest := range strings.Split(p.messages, phrase+" '")[1:] {
		if value, _, closed := strings.Cut(rest, "'"); closed && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}
