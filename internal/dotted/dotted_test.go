package dotted

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]string{"12.9.79": "12.9.79", "13 are": "13", "12.": "12", "x1": "", "": "", "3.4-rc": "3.4"} {
		if got := Parse(text).String(); got != want {
			t.Errorf("%q is read as %q, not %q", text, got, want)
		}
	}
}

func TestAnUnknownMinorIsNotZero(t *testing.T) {
	if Parse("12").Before(Parse("12.9")) || !Parse("12.1").Before(Parse("12.9")) || !Parse("12").Before(Parse("13.0")) {
		t.Error("12 must come before 13.0 and not before 12.9")
	}
}

func TestNewest(t *testing.T) {
	if got := Newest([]string{"GLIBC_2.9", "GLIBC_2.27", "GLIBC_PRIVATE", "GCC_7.0"}, "GLIBC_").String(); got != "2.27" {
		t.Errorf("got %s", got)
	}
}
