package process

import (
	"fmt"
	"io"
	"os"
)

// MaxReplayedBytes bounds the standard input that is kept for a second run.
const MaxReplayedBytes = 64 << 20

// ErrInputTooLong reports standard input past the limit. The first run still gets all of it.
var ErrInputTooLong = fmt.Errorf("standard input is past the limit of %d MiB", MaxReplayedBytes>>20)

// Stdin gives each run the same standard input. The zero value passes ours on untouched.
type Stdin struct {
	recorded bool
	data     []byte
	rest     io.Reader
}

// Record reads standard input, for a command that is going to.
func (s *Stdin) Record() error {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, MaxReplayedBytes+1))
	s.recorded, s.data = true, data
	if len(data) > MaxReplayedBytes {
		s.rest = os.Stdin
		return ErrInputTooLong
	}
	return err
}

// Recorded reports whether our own standard input has been used up.
func (s *Stdin) Recorded() bool { return s.recorded }

func (s *Stdin) Text() []byte { return s.data }

// Open returns the descriptor for the next run, and what to call after it.
func (s *Stdin) Open() (fd uintptr, done func(), err error) {
	if !s.recorded {
		return 0, func() {}, nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	go func() {
		if _, err := writer.Write(s.data); err == nil && s.rest != nil {
			_, _ = io.Copy(writer, s.rest)
		}
		_ = writer.Close()
	}()
	return reader.Fd(), func() { _ = reader.Close() }, nil
}
