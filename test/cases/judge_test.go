package cases

import (
	"regexp"
	"testing"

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
	if c.kind == "repair" {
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
	result := c.step(t, harness.Installed, "with_shim")
	switch c.kind {
	case "repair":
		result.WantRepaired(t)
		c.wantWorking(t, result)
	case "keep":
		c.wantKept(t, result)
		c.wantWorking(t, result)
	case "explain":
		c.wantExplained(t, result)
	}
	c.wantInputsUnchanged(t)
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
