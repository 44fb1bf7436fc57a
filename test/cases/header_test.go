package cases

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// header is the variables that a case sets.
type header struct {
	kind, symptom, cause, cuda, advice, never string
	quiet, hasFix                             bool
	same, variants, tools, toolchains, absent []string
	ways, rules                               []string
}

// readHeader has bash evaluate the case, since a value may depend on the variant.
func readHeader(t *testing.T, file, variant string) header {
	t.Helper()
	const script = `quiet=1 ways=run; . "$1"
		printf '%s\0' "$kind" "$symptom" "$cause" "$cuda" "$quiet" "$same" "$variants" \
			"$tools" "$toolchains" "$absent" "$ways" "$rules" "$(type -t by_hand)" "$advice" "$never"`
	cmd := exec.Command("bash", "-ec", script, "case", file)
	cmd.Env = []string{"variant=" + variant, "CASES=" + filepath.Dir(filepath.Dir(file))}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("reading %s: %v\n%s", file, err, output)
	}
	values := strings.Split(string(output), "\x00")
	h := header{
		kind: values[0], symptom: values[1], cause: values[2], cuda: values[3], quiet: values[4] != "",
		same:       strings.Fields(values[5]),
		variants:   strings.Fields(values[6]),
		tools:      strings.Fields(values[7]),
		toolchains: strings.Fields(values[8]),
		absent:     strings.Fields(values[9]),
		ways:       strings.Fields(values[10]),
		rules:      strings.Fields(values[11]),
		hasFix:     values[12] != "",
		advice:     values[13],
		never:      values[14],
	}
	// An empty pattern matches anything, and would prove nothing.
	switch {
	case h.kind == "keep":
	case h.kind == "repair" && h.symptom != "":
	case h.kind == "explain" && h.symptom != "" && h.cause != "":
	default:
		t.Fatalf("%s must be kind=keep, kind=repair with a symptom, or kind=explain with a symptom and a cause", file)
	}
	return h
}

// variantsOf returns a single empty variant for a case that has none.
func variantsOf(t *testing.T, file string) []string {
	t.Helper()
	if variants := readHeader(t, file, "").variants; len(variants) > 0 {
		return variants
	}
	return []string{""}
}

// meetNeeds installs what the case needs, or skips it.
func (h header) meetNeeds(t *testing.T) {
	t.Helper()
	harness.Need(t, "gcc", "g++", "readelf")
	harness.Need(t, h.tools...)
	harness.NeedAbsent(t, h.absent...)
	for _, name := range h.toolchains {
		harness.Toolchain(t, name)
	}
}
