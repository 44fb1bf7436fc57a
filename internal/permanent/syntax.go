package permanent

import (
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/quote"
)

// Words as each build file's language takes them, so that a user's text stays text.

func join(words []string, separator string, write func(string) string) string {
	return strings.Join(lists.Map(words, write), separator)
}

func makeWords(words []string) string {
	return strings.NewReplacer("$", "$$", "#", `\#`).Replace(quote.Words(words...))
}

// cmakeWord writes an item of target_link_libraries. CMake hands one that starts with a dash to the shell as it is.
func cmakeWord(word string) string {
	if strings.HasPrefix(word, "-") {
		word = quote.Words(word)
	}
	if !strings.ContainsAny(word, " \t\"\\$;#()'") {
		return word
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, ";", `\;`).Replace(word) + `"`
}

func pythonList(words []string) string { return "[" + join(words, ", ", strconv.Quote) + "]" }

func mesonList(words []string) string {
	escape := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace
	return "[" + join(words, ", ", func(word string) string { return "'" + escape(word) + "'" }) + "]"
}

func rustString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
