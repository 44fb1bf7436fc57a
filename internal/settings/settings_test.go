package settings

import (
	"reflect"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/rewrite/api"
)

func load(variables map[string]string) (Settings, []string) {
	chosen, complaints := Load(func(name string) string { return variables[name] })
	return chosen, lists.Map(complaints, Invalid.Error)
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	got, complaints := load(map[string]string{
		"LINKSHIM_MODE": " Warn\r", "LINKSHIM_SKIP": "Static_CUDA, not-pic\r\n", "LINKSHIM_ALLOW": "no-pie retired-arch",
		"LINKSHIM_LINK_FLAGS": "-L'/a b' -lx\r", "LINKSHIM_JOURNAL": "OFF", "LINKSHIM_QUIET": "Yes ",
	})
	want := Settings{Mode: ModeWarn, Journal: "OFF", NoJournal: true, Quiet: true, Options: api.Options{
		Skip: []string{"static-cuda", "not-pic"}, Allow: []string{"no-pie", "retired-arch"}, LinkFlags: []string{"-L/a b", "-lx"},
	}}
	if !reflect.DeepEqual(got, want) || complaints != nil {
		t.Errorf("got %+v and %q", got, complaints)
	}
}

func TestBadSettingsGetOneLine(t *testing.T) {
	for _, test := range [][3]string{
		{"LINKSHIM_MODE", "fixx", "nothing is changed"}, {"LINKSHIM_SKIP", "rpath-lnik", "did you mean rpath-link"},
		{"LINKSHIM_ALLOW", "everything-at-once", "linkshim rules"}, {"LINKSHIM_CUDA", "/absent", "no libcudart"},
		{"LINKSHIM_LINK_FLAGS", "-lx 'open", "left out"}, {"LINKSHIM_QUIET", "maybe", "1 or 0"},
	} {
		got, complaints := load(map[string]string{test[0]: test[1]})
		if len(complaints) != 1 || !strings.HasPrefix(complaints[0], test[0]) || !strings.Contains(complaints[0], test[2]) {
			t.Errorf("%s=%s gives %q", test[0], test[1], complaints)
		}
		if (got.Mode == ModeOff) != (test[0] == "LINKSHIM_MODE") || got.LinkFlags != nil || got.Quiet {
			t.Errorf("%s=%s gives %+v", test[0], test[1], got)
		}
	}
}
