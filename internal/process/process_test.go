package process

import (
	"slices"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestEnvironmentKeepsOddEntries(t *testing.T) {
	env := Environment{"A=1", "", "AB=2", "A=3"}
	if got := env.With("AB", "x").Without("A"); !slices.Equal(got, Environment{"", "AB=x"}) || env.Get("A") != "1" || env.Get("AB") != "2" {
		t.Errorf("got %q of %q", got, env)
	}
}

func TestRunKeepsOrderAndStatusAndWaitsForNoDaemon(t *testing.T) {
	spec := Spec{Path: "/bin/sh", Argv: []string{"sh", "-c", "echo out; echo err >&2; (sleep 2; echo late) & exit 3"}}
	result := harness.Must((&Supervisor{LeaveSignals: true}).Run(spec, 0, Hidden))(t)
	if result.Text() != "out\nerr\n" || result.Status.ExitStatus() != 3 || result.Interrupted {
		t.Errorf("got %q and %+v", result.Text(), result)
	}
}
