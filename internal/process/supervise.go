package process

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// Supervisor runs one child at a time, and hands signals on to it.
type Supervisor struct {
	// Cleanup runs before a signal ends this process between two children.
	Cleanup func()
	// LeaveSignals is for a library, whose caller handles signals itself.
	LeaveSignals bool

	// IsDoomed is asked about the output of a run that has printed an #error and still goes on. If
	// it says yes, the run is stopped: a large source can go on for a minute, and print millions of lines.
	IsDoomed func(output string) bool

	watching sync.Once
	mutex    sync.Mutex
	child    int
	signal   syscall.Signal
}

// Watch starts to catch signals. Run does so by itself, while the first child is already at work.
func (s *Supervisor) Watch() {
	if s.LeaveSignals {
		return
	}
	s.watching.Do(func() {
		signals := make(chan os.Signal, 4)
		for _, caught := range [...]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
			if !signal.Ignored(caught) { // catching one would stop later children from ignoring it
				signal.Notify(signals, caught)
			}
		}
		go func() {
			for received := range signals {
				s.forward(received.(syscall.Signal))
			}
		}()
	})
}

func (s *Supervisor) forward(received syscall.Signal) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.signal = received
	if s.child == 0 {
		s.die(received)
	}
	_ = syscall.Kill(s.child, received)
}

func (s *Supervisor) die(by syscall.Signal) {
	if s.Cleanup != nil {
		s.Cleanup()
	}
	Die(by)
}

// Run runs a program to its end, with stdin as its standard input.
func (s *Supervisor) Run(spec Spec, stdin uintptr, audience Audience) (*Result, error) {
	channels, err := openChannels(audience == Private)
	if err != nil {
		return nil, err
	}
	attributes := &syscall.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
		// Descriptors above these, such as make's jobserver, are inherited as they are.
		Files: []uintptr{stdin, uintptr(channels[0].writer), uintptr(channels[len(channels)-1].writer)},
	}
	var child int
	s.mutex.Lock()
	err = spec.start(func(path string, argv []string) (err error) {
		child, err = syscall.ForkExec(path, argv, attributes)
		return err
	})
	s.child = child
	s.mutex.Unlock()
	for _, c := range channels {
		c.closeWriter()
		defer c.closeReader()
	}
	if err != nil {
		return nil, err
	}
	s.Watch()
	result := &Result{channels: channels}
	if audience != Private {
		result.isDoomed = s.IsDoomed
	}
	result.collect(child, audience)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.child, result.Interrupted = 0, s.signal != 0 || (result.Status.Signaled() && !result.CutShort)
	if audience == Private && s.signal != 0 {
		s.die(s.signal)
	}
	return result, nil
}
