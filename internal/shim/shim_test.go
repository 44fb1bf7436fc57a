package shim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/test/harness"
)

func TestIdentify(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"gcc", "ld", "ccache", "ar"} {
		harness.Check(t, os.WriteFile(filepath.Join(bin, name), nil, 0o700))
	}
	for line, want := range map[string]struct {
		grammar command.Grammar
		argv    string
	}{
		"ld-shim a.o":                  {command.LD, "ld a.o"},
		"ld-shim nvcc-shim gcc a.o":    {command.GCC, "gcc a.o"},
		"ld-shim ccache gcc a.o":       {command.GCC, "ccache gcc a.o"},
		"ld-shim ar qc libx.a gcc":     {0, bin + "/ar qc libx.a gcc"},
		"shim HAND /x/gcc typed a.o":   {command.GCC, "typed a.o"},
		"shim HAND ccache cc gcc -c a": {command.GCC, "cc gcc -c a"},
	} {
		words := strings.Fields(strings.Replace(line, "HAND", activate.HandOverOption, 1))
		c := harness.Must(identify(words, "ld", process.Environment{"PATH=" + bin}))(t)
		if got := strings.Join(c.spec(c.args).Argv, " "); got != want.argv || c.tool.Grammar != want.grammar {
			t.Errorf("%s: runs %q with grammar %d", line, got, c.tool.Grammar)
		}
	}
}

func TestOutputGuardRestoresTheEarlierFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app")
	harness.Check(t, os.WriteFile(path, []byte("earlier"), 0o600))
	var guard outputGuard
	guard.setAside(path)
	harness.Check(t, os.WriteFile(path, []byte("attempt"), 0o600))
	guard.restore()
	if text := harness.Must(os.ReadFile(path))(t); string(text) != "earlier" {
		t.Errorf("the output is %q", text)
	}
}
