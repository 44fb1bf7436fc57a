// Package cases judges the *.case files in its folders. docs/tests.md gives their format.
package cases

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestCases(t *testing.T) {
	folder := filepath.Join(harness.Root(t), "test", "cases")
	files := harness.Must(filepath.Glob(filepath.Join(folder, "*", "*.case")))(t)
	if len(files) == 0 {
		t.Fatalf("%s holds no cases", folder)
	}
	for _, file := range files {
		name := strings.TrimSuffix(harness.Must(filepath.Rel(folder, file))(t), ".case")
		for _, variant := range variantsOf(t, file) {
			t.Run(strings.TrimSuffix(name+","+variant, ","), func(t *testing.T) {
				t.Parallel()
				c := prepare(t, file, variant)
				t.Run("plain", c.judgePlain)
				for _, way := range c.ways {
					t.Run(way, func(t *testing.T) { c.judgeShim(t, way) })
				}
			})
		}
	}
}

func TestEveryExplanationIsFollowed(t *testing.T) {
	for _, file := range harness.Must(filepath.Glob(filepath.Join(harness.Root(t), "test", "cases", "*", "*.case")))(t) {
		if h := readHeader(t, file, ""); h.kind == "explain" && (h.advice == "" || !h.hasFix) {
			t.Errorf("%s needs advice= with words of the printed fix, and a by_hand that follows them", file)
		}
	}
}
