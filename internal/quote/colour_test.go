package quote

import "testing"

func TestStripColour(t *testing.T) {
	if got := StripColour("\x1b[01;31m\x1b[Kerror:\x1b[m x[1]\r\n\x1b["); got != "error: x[1]\n" {
		t.Errorf("got %q", got)
	}
}
