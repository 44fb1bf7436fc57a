package procfs

import (
	"errors"
	"os/exec"
	"slices"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestAShellAndItsWorker(t *testing.T) {
	shell := exec.Command("sh", "-c", "(cat; :) <&0; :")
	input := harness.Must(shell.StdinPipe())(t)
	output := harness.Must(shell.StdoutPipe())(t)
	harness.Check(t, shell.Start())
	// Once the byte has come back, cat is running.
	harness.Must(input.Write([]byte("x")))(t)
	harness.Must(output.Read(make([]byte, 1)))(t)
	p := ID(shell.Process.Pid)
	if workers := p.LeafDescendants(); len(workers) != 1 || workers[0].Words()[0] != "cat" {
		t.Errorf("the workers are %v", workers)
	}
	if p.Parent() != Self() || p.Words()[1] != "-c" || !slices.Contains(p.Descriptors(), 2) {
		t.Errorf("the shell has the parent %d, the words %q and the descriptors %v", p.Parent(), p.Words(), p.Descriptors())
	}
	harness.Check(t, errors.Join(input.Close(), shell.Wait()))
}
