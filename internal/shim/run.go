package shim

import (
	"os"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
)

// asGiven returns the result of the original command, with its output in place. It runs only once.
func (j *job) asGiven() *process.Result {
	j.restoreOutput()
	if j.first != nil {
		return j.first
	}
	var err error
	if j.first, err = j.start(j.original, process.Original); err != nil {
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
		j.setOutputAside(j.original.Output())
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
		if cmd, err = j.redirect(cmd); err != nil {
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
	spec := j.spec(cmd.Argv())
	spec.Env = spec.Env.Without(cmd.ClearedVariables()...)
	return j.supervisor.Run(spec, stdin, audience)
}

func (j *job) recordStdin() error {
	for a := range j.original.All() {
		// To ld, "-" as a value means standard output.
		if isStdin(a.Value) && (a.Role == command.Input || a.Value != "-") {
			return j.stdin.Record()
		}
	}
	return nil
}

// helper runs a tool for linkshim's own ends. The tool may be a bare name.
func (j *job) helper(argv []string, env process.Environment, dir string) (*process.Result, error) {
	tool, err := activate.Locate(argv[0], activate.SearchPath(env), nil)
	if err != nil {
		return nil, err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = null.Close() }()
	spec := process.Spec{Path: tool.Compiler, Argv: append([]string{tool.Compiler}, argv[1:]...), Env: env, Dir: dir}
	return j.supervisor.Run(spec, null.Fd(), process.Private)
}

// Ask implements rewrite.Host.
func (j *job) Ask(argv ...string) string {
	result, err := j.helper(argv, j.env.Without(command.NvccVariables()...), "")
	if err != nil {
		return ""
	}
	return result.Text()
}
