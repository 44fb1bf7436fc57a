package report

import (
	"strings"
	"testing"

	"github.com/linkshim/linkshim/rewrite/api"
)

func TestAWordThatIsAddedAndRemovedIsNotShown(t *testing.T) {
	e := &Event{
		Tool: "nvcc", Outcome: Repaired,
		Before: strings.Fields("a.o -static -o app"), After: strings.Fields("a.o -Xcompiler -static-libgcc -o app"),
		Repairs: []api.Finding{
			{Rule: "first", Removed: [][]string{{"-static"}}, Added: [][]string{{"-Xcompiler", "-static"}}},
			{Rule: "second", Removed: [][]string{{"-static"}}, Added: [][]string{{"-static-libgcc"}}},
		},
	}
	if got := e.Details(false); got != "  - -static\n  + -Xcompiler -static-libgcc\n    first: \n    second: \n" {
		t.Errorf("got %q", got)
	}
}
