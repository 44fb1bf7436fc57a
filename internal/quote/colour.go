package quote

import "strings"

// StripColour drops colour codes and carriage returns. Every library for this imports regexp or large
// tables, which would add a twentieth to every shim's start.
func StripColour(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "\r", ""), "\x1b[")
	for i := 1; i < len(parts); i++ {
		end := strings.IndexFunc(parts[i], func(r rune) bool { return r >= '@' })
		parts[i] = parts[i][end+1:]
	}
	return strings.Join(parts, "")
}
