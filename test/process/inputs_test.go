package process

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// awkward is text that splitting, quoting or decoding would damage.
var awkward = []string{"a b", `"q" 'r' \s`, "$(touch x) `y` *", "two\nlines\r", "\x1b[31m", "\xff\xfe not UTF-8", "é#=;"}

func TestArgumentBytes(t *testing.T) {
	onEveryRoute(t, `printf '%s\0' "$@" >got`, func(t *testing.T, s spy) {
		var args []string
		for _, text := range awkward {
			args = append(args, "-L"+text)
		}
		args = append(args, "-L", "", "-L"+strings.Repeat("long/", 20_000))
		s.MustRun(t, s.mode, `printf '%s\0' `+s.words()+` "$@" >want; `+s.command()+` "$@"`, args...).WantSilent(t)
		if got, want := s.Read(t, "got"), s.Read(t, "want"); got != want {
			t.Errorf("the tool got\n%.900q, not\n%.900q", got, want)
		}
	})
}

func TestEnvironment(t *testing.T) {
	onEveryRoute(t, `cat /proc/$$/environ >got`, func(t *testing.T, s spy) {
		s.Env["AWKWARD"], s.Env["EMPTY"], s.Env["LANGUAGE"] = strings.Join(awkward, ""), "", "fr"
		// Both go through env, and neither is the last command, so bash sets _ and SHLVL alike.
		s.MustRun(t, s.mode, `env -0 >want; env `+s.command()+`; :`)
		got, want := parseEnv(s.Read(t, "got")), parseEnv(s.Read(t, "want"))
		if _, marked := got["LINKSHIM_RUNNING"]; marked != (s.name != "plain" && s.name != "compile") {
			t.Errorf("LINKSHIM_RUNNING is set: %t; it must be wherever a shim ran", marked)
		}
		delete(got, "LINKSHIM_RUNNING")
		if s.mode == harness.OnPath {
			shims := filepath.SplitList(strings.TrimSpace(s.MustRun(t, s.mode, `linkshim path`).Output))
			want["PATH"] = strings.Join(slices.DeleteFunc(filepath.SplitList(want["PATH"]), func(dir string) bool {
				return slices.Contains(shims, dir)
			}), ":")
		}
		wantSameEnv(t, got, want)
	})
}

func parseEnv(text string) map[string]string {
	env := map[string]string{}
	for entry := range strings.SplitSeq(strings.TrimSuffix(text, "\x00"), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

func wantSameEnv(t *testing.T, got, want map[string]string) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		gotValue, isSet := got[name]
		wantValue, wantSet := want[name]
		if gotValue != wantValue || isSet != wantSet {
			t.Errorf("%s is %q (set: %t), not %q (set: %t)", name, gotValue, isSet, wantValue, wantSet)
		}
	}
}

func TestStandardInputArrives(t *testing.T) {
	onEveryRoute(t, `cat >got`, func(t *testing.T, s spy) {
		s.MustRun(t, s.mode, `head -c 1000000 /dev/urandom | tee want | `+s.command()+`; cmp want got`)
	})
}

// A "while read" loop around a compiler relies on this.
func TestUnreadStandardInputIsLeft(t *testing.T) {
	onEveryRoute(t, `:`, func(t *testing.T, s spy) {
		s.MustRun(t, s.mode, `echo next | { `+s.command()+`; cat >rest; }; has rest ^next`)
	})
}

func TestDescriptors(t *testing.T) {
	const list = `ls /proc/self/fd`
	onEveryRoute(t, list+` >got; echo three >&3; echo nine >&9`, func(t *testing.T, s spy) {
		s.MustRun(t, s.mode, `exec 3>third 9>ninth; `+list+` >want; `+s.command()+`
			diff want got; has third three; has ninth nine`)
	})
}

// gcc -flto=jobserver runs a make of its own. These two jobs end only if they run at the same time.
func TestJobserver(t *testing.T) {
	harness.Need(t, "make")
	onEveryRoute(t, `timeout 20 make -s -f inner.mk`, func(t *testing.T, s spy) {
		s.Write(t, "inner.mk", "both: write read\nwrite: ; echo met >fifo\nread: ; cat fifo\n")
		s.Write(t, "Makefile", "all: ; +"+strings.ReplaceAll(s.command(), "$", "$$")+"\n")
		if result := s.MustRun(t, s.mode, `mkfifo fifo; make -s -j2`); result.Output != "met\n" {
			t.Errorf("the inner make did not share the jobserver: %s", result)
		}
	})
}
