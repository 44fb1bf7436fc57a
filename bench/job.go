package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An outcome is how a job must end. It is checked, or a shim that gave up would look fast.
type outcome int

const (
	succeeds  outcome = iota // with no message from linkshim
	repairs                  // succeeds, with a message
	fails                    // exits with an error
	diagnoses                // prints findings, and may say so in its status
)

// A job is one command line.
type job struct {
	argv []string
	path []string // folders to put first on PATH
	env  []string
	want outcome
}

func command(argv ...string) job {
	return job{argv: argv}
}

// behind returns the job with words in front of it.
func (j job) behind(words ...string) job {
	j.argv = slices.Concat(words, j.argv)
	return j
}

// with returns the job with more arguments.
func (j job) with(words ...string) job {
	j.argv = slices.Concat(j.argv, words)
	return j
}

// finding returns the job with a folder first on its PATH.
func (j job) finding(dir string) job {
	j.path = slices.Concat([]string{dir}, j.path)
	return j
}

func (j job) wanting(want outcome) job {
	j.want = want
	return j
}

func (j job) String() string {
	return fmt.Sprintf("%.200s", strings.Join(j.argv, " "))
}

// resolve finds the job's program on the job's PATH; os/exec would search our own.
func (w *workspace) resolve(j job) string {
	name := j.argv[0]
	if filepath.IsAbs(name) {
		return name
	}
	for _, dir := range slices.Concat(j.path, w.path) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	w.check(fmt.Errorf("%s is not installed", name))
	return ""
}

// run runs a job, checks its outcome, and returns its wall time and output. watch, if not nil, is
// called once the process has started.
func (w *workspace) run(j job, watch func(pid int)) (time.Duration, string) {
	// A file, so that no reader of a pipe competes with the job.
	log, err := os.Create(w.file("output"))
	w.check(err)
	defer log.Close()
	cmd := exec.Command(w.resolve(j), j.argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, log, log
	cmd.Env = slices.Concat(w.env, j.env, []string{"PATH=" + strings.Join(slices.Concat(j.path, w.path), ":")})

	start := time.Now()
	w.check(cmd.Start())
	if watch != nil {
		watch(cmd.Process.Pid)
	}
	err = cmd.Wait()
	elapsed := time.Since(start)

	output := w.read("output")
	if err := j.want.judge(err, output); err != nil {
		w.check(fmt.Errorf("%v: %w\n%s", j, err, output[max(0, len(output)-2000):]))
	}
	return elapsed, string(output)
}

func (o outcome) judge(exit error, output []byte) error {
	spoke := bytes.HasPrefix(output, []byte("linkshim:")) || bytes.Contains(output, []byte("\nlinkshim:"))
	switch {
	case o == fails && exit == nil:
		return errors.New("it was meant to fail")
	case o == diagnoses && len(output) == 0:
		return errors.New("it printed nothing")
	case o == fails || o == diagnoses:
		return nil
	case exit != nil:
		return exit
	case o == repairs && !spoke:
		return errors.New("no repair is shown")
	case o == succeeds && spoke:
		return errors.New("linkshim spoke about healthy work")
	}
	return nil
}

// output runs a job that is not timed.
func (w *workspace) output(j job) string {
	_, output := w.run(j, nil)
	return output
}

// do runs a step of the set-up.
func (w *workspace) do(argv ...string) string {
	return w.output(command(argv...))
}
