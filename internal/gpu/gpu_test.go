package gpu

import (
	"fmt"
	"testing"
)

func TestArchsIn(t *testing.T) {
	if got := fmt.Sprint(ArchsIn(`arch=compute_90a,code=\"sm_90a,lto_100f\" sm_x native`)); got != "[90a 90a 100f]" {
		t.Errorf("got %s", got)
	}
}

func TestRunsOn(t *testing.T) {
	for _, test := range []struct {
		code       Code
		runs, stop int
	}{
		{Code{Arch{80, ""}, false}, 86, 90}, {Code{Arch{86, ""}, false}, 89, 80}, {Code{Arch{80, ""}, true}, 120, 75},
		{Code{Arch{120, "a"}, true}, 120, 121}, {Code{Arch{100, "f"}, true}, 103, 120},
		{Code{Arch{80, ""}, false}, 89, 87}, {Code{Arch{87, ""}, false}, 87, 89}, {Code{Arch{72, ""}, false}, 72, 75},
	} {
		if !test.code.RunsOn(Arch{Number: test.runs}) || test.code.RunsOn(Arch{Number: test.stop}) {
			t.Errorf("%s must run on %d, and not on %d", test.code, test.runs, test.stop)
		}
	}
}
