package loading

import (
	"testing"

	"github.com/linkshim/linkshim/test/ruletest"
)

func TestUndefinedSymbol(t *testing.T) {
	bench := ruletest.New(t, `shared lacks.so f 'one two'; shared linkage.so _Z6launchv launch; shared whole.so f puts`)
	bench.CheckFile(&UndefinedSymbol, "lacks.so", `needs (one|two) \(and 1 more\)`)
	bench.CheckFile(&UndefinedSymbol, "linkage.so", `there is launch\(\), so one side declares it extern "C"`)
	bench.CheckFile(&UndefinedSymbol, "whole.so", "")
}
