package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/ruletest"
)

func TestQuotedSymbolsInAnyLanguage(t *testing.T) {
	messages := evidence.Messages{Text: "a.o: in function `main':\nundefined reference to `one'\nréférence indéfinie vers «\u00a0two\u00a0»\n" +
		"undefined symbol: three\nundefined reference to `four(int)'\n  5 | f('five')\n"}
	if got := messages.QuotedSymbols(); !slices.Equal(got, []string{"one", "two", "three"}) {
		t.Errorf("got %q", got)
	}
}

func TestRequiredFollowsTheLinkersOptions(t *testing.T) {
	bench := ruletest.New(t, `object a.o main 'f byObject'; shared libx.so f byLibrary`)
	for options, want := range map[string]string{
		"":                                    "^byObject byLibrary$",
		"-shared":                             "",
		"-shared -z defs -z undefs":           "",
		"-z undefs":                           "^byLibrary$",
		"-Wl,--unresolved-symbols=ignore-all": "",
		"-Wl,--wrap=byObject":                 "^byLibrary$",
		"-Wl,--defsym=byObject=byDefsym":      "^byDefsym byLibrary$",
		"-shared -z defs":                     "^byObject$",
		"-Wl,--allow-shlib-undefined":         "^byObject$",
		"-shared -Wl,--unresolved-symbols=report-all": "^byObject byLibrary$",
	} {
		required := bench.Evidence(ruletest.Case{Line: "gcc a.o libx.so " + options, Messages: "collect2"}).Required()
		names := lists.Map(required, func(ref link.Reference) string { return ref.Name })
		names = lists.Filter(names, func(name string) bool { return strings.HasPrefix(name, "by") })
		bench.Want(options, strings.Join(names, " "), want)
	}
}

func TestMachineNeedsNoCommand(t *testing.T) {
	bench := ruletest.New(t, `archive libx.a f`)
	m := bench.Machine(bench.Environment(), evidence.Settings{})
	if !m.Exports("libx.a", "f") || m.Exports("libx.a", "g") || len(m.ObjectsIn("libx.a")) != 1 {
		t.Error("the archive is misread")
	}
}
