package cases

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/rewrite"
	"github.com/linkshim/linkshim/rewrite/api"
	"github.com/linkshim/linkshim/test/harness"
)

// judgePlain proves that the case is what it claims to be, with no shim.
func (c *preparedCase) judgePlain(t *testing.T) {
	c.restore(t)
	if c.kind == "keep" {
		c.buildPlain(t)
		c.mustPass(t, "check")
		return
	}
	result := c.step(t, harness.Plain, "build")
	if result.OK() {
		result = c.step(t, harness.Plain, "check")
	}
	if result.OK() {
		t.Fatal("it works with no shim")
	}
	if !matches(t, c.symptom, result.Output) {
		t.Fatalf("the symptom %q does not appear: %s", c.symptom, result)
	}
	if c.kind == "repair" || c.hasFix {
		c.restore(t)
		c.mustPass(t, "by_hand")
		c.mustPass(t, "check")
	}
}

func (c *preparedCase) buildPlain(t *testing.T) {
	t.Helper()
	c.mustPass(t, "build")
	c.plainSums = c.sums(t)
}

func (c *preparedCase) judgeShim(t *testing.T, way string) {
	c.box.Env["way"] = way
	if len(c.same) > 0 && c.plainSums == nil {
		c.restore(t)
		c.buildPlain(t)
	}
	c.restore(t)
	harness.Check(t, os.RemoveAll(filepath.Dir(c.journal())))
	result := c.step(t, harness.Installed, "with_shim")
	switch c.kind {
	case "repair":
		result.WantRepaired(t)
		c.wantCause(t, result)
		c.wantWorking(t, result)
	case "keep":
		c.wantKept(t, result)
		c.wantWorking(t, result)
	case "explain":
		c.wantExplained(t, result)
	}
	c.wantInputsUnchanged(t)
	c.wantRules(t, result)
	c.wantAdvice(t, result)
	if _, shim := result.Split(); c.never != "" && matches(t, "(?i)"+c.never, shim) {
		t.Errorf("a message matches %q, which must not be said: %s", c.never, result)
	}
}

// wantAdvice ties by_hand to what the user is told.
func (c *preparedCase) wantAdvice(t *testing.T, result harness.Result) {
	t.Helper()
	if _, shim := result.Split(); c.advice != "" && !matches(t, `^ *fix: .*`+regexp.QuoteMeta(c.advice), shim) {
		t.Errorf("by_hand follows %q, and no fix says so: %s", c.advice, result)
	}
}

var findingLine = regexp.MustCompile(`(?m)^  ([a-z-]+): (.*)`)

// findings counts, for each rule, its distinct findings that are no repairs, and 1 for a rule that only repairs. It reads
// the output too: explain writes no journal, and a failed configure test's findings appear only in the run's summary.
func (c *preparedCase) findings(t *testing.T, result harness.Result) map[string]int {
	t.Helper()
	counts, seen := map[string]int{}, map[[2]string]bool{}
	count := func(rule, subject string) {
		if !seen[[2]string{rule, subject}] {
			seen[[2]string{rule, subject}] = true
			counts[rule]++
		}
	}
	var repairs []api.Finding
	for _, e := range harness.Must(report.History(c.journal(), ""))(t).Events {
		repairs = append(repairs, e.Repairs...)
		for _, f := range e.Problems {
			count(f.Rule, f.Subject)
		}
	}
	for _, f := range repairs {
		counts[f.Rule] = max(counts[f.Rule], 1)
	}
	inJournal := maps.Clone(counts)
	_, shim := result.Split()
	for _, match := range findingLine.FindAllStringSubmatch(shim, -1) {
		if _, isRule := rewrite.Lookup(match[1]); isRule && inJournal[match[1]] == 0 {
			count(match[1], match[2])
		}
	}
	return counts
}

// wantRules compares the findings with the rules that the case names, each once for a finding. One
// that ends in a question mark fires only in some variants.
func (c *preparedCase) wantRules(t *testing.T, result harness.Result) {
	t.Helper()
	left := c.findings(t, result)
	for _, listed := range c.rules {
		name, isOptional := strings.CutSuffix(listed, "?")
		if left[name] == 0 && !isOptional {
			t.Errorf("a finding of %s is missing: %s", name, result)
		}
		if left[name]--; left[name] <= 0 {
			delete(left, name)
		}
	}
	// Another toolkit or a GPU can call for more.
	if len(left) > 0 && os.Getenv("CASE_CUDA") == "" {
		t.Errorf("rules= must name a rule once for each finding, and lacks %v: %s", left, result)
	}
}

func (c *preparedCase) journal() string {
	return filepath.Join(c.box.Env["XDG_STATE_HOME"], "linkshim", report.JournalName)
}

func (c *preparedCase) wantWorking(t *testing.T, build harness.Result) {
	t.Helper()
	if check := c.step(t, harness.Plain, "check"); !check.OK() {
		t.Fatalf("the result is wrong: %s\nafter the build: %s", check, build)
	}
}

func (c *preparedCase) wantKept(t *testing.T, result harness.Result) {
	t.Helper()
	switch {
	case !result.OK():
		t.Fatalf("the build fails: %s", result)
	case c.cause != "":
		c.wantCause(t, result)
	case c.quiet:
		result.WantSilent(t)
	}
	for name, sum := range c.sums(t) {
		if sum != c.plainSums[name] {
			t.Errorf("%s is not what the build makes with no shim", name)
		}
	}
}

func (c *preparedCase) wantExplained(t *testing.T, result harness.Result) {
	t.Helper()
	if result.OK() {
		t.Fatalf("the build must fail: %s", result)
	}
	if tool, _ := result.Split(); !matches(t, c.symptom, tool) {
		t.Fatalf("the tool's own message does not come first: %s", result)
	}
	c.wantCause(t, result)
}

func (c *preparedCase) wantCause(t *testing.T, result harness.Result) {
	t.Helper()
	if _, shim := result.Split(); !matches(t, "(?i)"+c.cause, shim) {
		t.Fatalf("no linkshim: message matches %q: %s", c.cause, result)
	}
}

// matches is grep -E.
func matches(t *testing.T, pattern, text string) bool {
	t.Helper()
	return harness.Must(regexp.Compile("(?m)" + pattern))(t).MatchString(text)
}
