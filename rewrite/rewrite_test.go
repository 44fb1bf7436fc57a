package rewrite

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/toolchain"
	"github.com/linkshim/linkshim/test/harness"
)

// askingHost answers questions with the real tools, and does no work.
type askingHost struct{}

func (askingHost) Ask(argv ...string) string {
	output, _ := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	return string(output)
}
func (askingHost) Noted(Location) bool            { return false }
func (askingHost) Prepare(Work) ([]string, error) { return nil, errors.New("no work is done here") }
func (askingHost) ScratchDir() string             { return "" }

func prepared(t testing.TB) (cuda, dir string) {
	box := harness.New(t)
	cuda = harness.Toolkit(t, "")
	box.UseToolkit(t, cuda)
	box.MustRun(t, harness.Plain, `use main.c runtime.c driver.c; gcc -I"$CUDA/include" -c main.c runtime.c
		gcc -I"$CUDA/include" -Dcompute=other -c driver.c; ar rcs libmine.a runtime.o`)
	return cuda, box.Dir
}

func parse(t testing.TB, tool string, words []string) *command.Command {
	return harness.Must(command.Parse(command.Tool{Path: tool, Grammar: command.GrammarOf(tool)}, words, func(string) string { return "" }))(t)
}

// Random links of real files: one that works is left as it is, and a repair needs no second.
func TestRewritingTwiceEqualsOnce(t *testing.T) {
	cuda, dir := prepared(t)
	t.Chdir(dir)
	pool := []string{
		"driver.o", "-L" + cuda + "/lib64", "-L" + cuda + "/lib64/stubs", "-lcudart", "-lcudart_static", "-lcuda", "-lcudadevrt",
		"-static", "-lnvToolsExt", "-Wl,--no-as-needed", "-Wl,-z,now", "-O2", "-lm",
	}
	r, repaired, healthy := rand.New(rand.NewPCG(6, 6)), 0, 0
	for range 60 {
		words := []string{"main.o", []string{"runtime.o", "libmine.a"}[r.IntN(2)]}
		if r.IntN(3) == 0 {
			words = append(words, pool[1], "-lcudart_static")
		}
		for _, i := range r.Perm(len(pool))[:r.IntN(7)] {
			at := r.IntN(len(words) + 1)
			words = slices.Insert(words, max(at, r.IntN(len(words)+1)), pool[i])
		}
		examine := func(cmd *command.Command) (Result, bool) {
			s := NewSession(askingHost{}, Options{Toolkit: cuda})
			if before := s.Examine(cmd, BeforeRun, ""); len(before.Repairs) > 0 {
				return before, false
			}
			output, err := exec.Command("gcc", cmd.Argv()...).CombinedOutput()
			if err != nil {
				return s.Examine(cmd, AfterFailure, string(output)), false
			}
			return s.Examine(cmd, AfterSuccess, ""), true
		}
		result, works := Result{Command: parse(t, "gcc", words)}, false
		runs := 0
		for ; runs == 0 || len(result.Repairs) > 0 && runs < 4; runs++ {
			result, works = examine(result.Command)
		}
		switch {
		case !works || len(result.Repairs) > 0:
			t.Errorf("%q ends as %q, with %+v", words, result.Command.Argv(), result)
		case runs > 1:
			repaired++
		case slices.Equal(result.Command.Argv(), words):
			healthy++
		default:
			t.Errorf("%q has no findings, and became %q", words, result.Command.Argv())
		}
	}
	if repaired < 20 || healthy < 2 {
		t.Errorf("only %d links were repaired, and %d were healthy", repaired, healthy)
	}
}

// No message is evidence enough to edit a sound command.
func FuzzMessages(f *testing.F) {
	cuda, dir := prepared(f)
	for _, rule := range Rules() {
		f.Add("collect2: nvlink error " + strings.Join(rule.Symptoms, "\n"))
	}
	f.Add("collect2 « cuInit » 「x」 symbol: _Z1fIiEvT_ unsupported GNU version! gcc versions later than 0")
	words := []string{dir + "/main.o", dir + "/runtime.o", "-L" + cuda + "/lib64", "-lcudart"}
	s := NewSession(askingHost{}, Options{Skip: []string{"host-compiler"}}) // that one has only the message to go by
	f.Fuzz(func(t *testing.T, messages string) {
		_ = toolchain.NewestGCCIn(messages)
		for _, tool := range []string{"gcc", cuda + "/bin/nvcc"} {
			s.applied, s.facts = nil, 0
			for _, repair := range s.Examine(parse(t, tool, words), AfterFailure, messages).Repairs {
				// These two only add what the message itself has asked for.
				if repair.Rule != "rpath-link" && repair.Rule != "not-pic" {
					t.Fatalf("%s: %+v", tool, repair)
				}
			}
		}
	})
}

func TestRulesAreDocumented(t *testing.T) {
	for _, rule := range Rules() {
		if Lookup(rule.Name) != rule || rule.Summary == "" || rule.CMake == "" || rule.Make == "" || len(rule.Symptoms) == 0 && rule.Name != SiteFlags {
			t.Errorf("%s is listed twice, or lacks a part of its documentation", rule.Name)
		}
	}
}
