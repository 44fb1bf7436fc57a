package demo_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func wantDemo(t *testing.T, s *harness.Sandbox, announcement string, flags ...string) {
	t.Helper()
	argv := append([]string{filepath.Join(harness.Root(t), "demo", "run"), harness.Bin(t)}, flags...)
	result := s.MustRun(t, harness.Plain, `"$@"`, argv...)
	story := regexp.MustCompile(`(?ms)` + announcement + `.*cannot find -lcudart.*^linkshim: repaired.*^ok: `)
	if !story.MatchString(result.Output) {
		t.Errorf("the demo does not match %s: %s", story, result)
	}
	if left := s.MustRun(t, harness.Plain, `find . "$HOME" "$TMPDIR" "$XDG_DATA_HOME" "$XDG_STATE_HOME" -mindepth 1`); left.Output != "" {
		t.Errorf("the demo leaves files behind:\n%s", left.Output)
	}
}

func TestDemoWithStandIn(t *testing.T) {
	harness.Need(t, "gcc")
	wantDemo(t, harness.New(t), "Using a stand-in", "--stand-in")
}

func TestDemoWithToolkit(t *testing.T) {
	s := harness.New(t)
	s.UseToolkit(t, harness.Toolkit(t, ""))
	wantDemo(t, s, `Using the CUDA toolkit[^\n]*\n[^\n]*nvcc[^\n]*\n\n`)
}
