package shim

import (
	"os"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/process"
)

// asGiven returns the result of the original command, with its output in place. It runs only once.
func (j *job) asGiven() *process.Result {
	j.output.restore()
	if j.first != nil {
		return j.first
	}
	var err error
	j.first, err = j.start(j.original, process.Original)
	if err != nil {
		j.cleanUp()
		if j.trial || j.stdin.Recorded() {
			fail(err)
		}
		fail(j.spec(j.original.Argv()).Exec()) // exec needs no process, pipe or thread
	}
	return j.first
}

// attempt runs a repaired command, with the earlier output out of harm's way.
func (j *job) attempt(cmd *command.Command) *process.Result {
	j.supervisor.Watch()
	if !j.trial {
		j.output.setAside(j.original.Output())
	}
	result, err := j.start(cmd, process.Attempt)
	if err != nil {
		return process.Failed(err)
	}
	return result
}

func (j *job) start(cmd *command.Command, audience process.Audience) (*process.Result, error) {
	if j.trial {
		var err error
		cmd, err = j.redirect(cmd)
		if err != nil {
			return nil, err
		}
		audience = process.Private
	}
	for path, text := range cmd.PrivateFiles() {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	stdin, done, err := j.stdin.Open()
	if err != nil {
		return nil, err
	}
	defer done()
	spec := j.withTool(cmd.Tool().Path).spec(cmd.Argv())
	spec.Env = spec.Env.Without(cmd.ClearedVariables()...)
	return j.supervisor.Run(spec, stdin, audience)
}

func (j *job) recordStdin() error {
	for a := range j.original.All() {
		// To ld, "-" as a value means standard output.
		if isStdin(a.Value()) && (a.Role() == command.Input || a.Value() != "-") {
			return j.stdin.Record()
		}
	}
	return nil
}
