package rules

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/rewrite/rules/flags"
	"github.com/linkshim/linkshim/test/harness"
)

// fileOf returns the source file of a rule, which is named after it.
func fileOf(t *testing.T, r *rule.Rule) string {
	t.Helper()
	files := harness.Must(filepath.Glob("*/" + strings.ReplaceAll(r.Name, "-", "_") + ".go"))(t)
	if len(files) != 1 {
		t.Fatalf("%s must have one file of its name, not %q", r.Name, files)
	}
	return files[0]
}

func TestEveryRuleHasItsPageItsTestAndItsCase(t *testing.T) {
	var cases string
	for _, file := range harness.Must(filepath.Glob("../../test/cases/*/*.case"))(t) {
		cases += string(harness.Must(os.ReadFile(file))(t))
	}
	for _, r := range Ordered {
		if r.Summary == "" || r.Fix == "" || (len(r.Symptoms) == 0 && r != &flags.SiteFlags) {
			t.Errorf("%s lacks a part of its documentation", r.Name)
		}
		if !fspath.Exists(strings.TrimSuffix(fileOf(t, r), ".go") + "_test.go") {
			t.Errorf("%s has no unit test beside it", r.Name)
		}
		if !regexp.MustCompile(`rules=('[^']*)?\b` + r.Name + `[\s'?]`).MatchString(cases) {
			t.Errorf("no case names %s", r.Name)
		}
	}
}

func TestEveryRuleIsListedOnce(t *testing.T) {
	var listed []string
	for _, r := range Ordered {
		listed = append(listed, fileOf(t, r))
	}
	slices.Sort(listed)
	if files := ruleFiles(t, "*"); !slices.Equal(listed, files) {
		t.Errorf("the list has\n%q, and the folders have\n%q", listed, files)
	}
}

func ruleFiles(t *testing.T, family string) []string {
	t.Helper()
	return slices.DeleteFunc(harness.Must(filepath.Glob(family+"/*.go"))(t), func(file string) bool {
		return strings.HasSuffix(file, "_test.go") || filepath.Base(file) == "doc.go"
	})
}

// The compiler keeps families apart, as long as none imports another. This does the same within one.
func TestNoRuleUsesAnother(t *testing.T) {
	declaredIn, parsed := map[string]string{}, map[string]*ast.File{}
	for _, file := range ruleFiles(t, "*") {
		parsed[file] = harness.Must(parser.ParseFile(token.NewFileSet(), file, nil, 0))(t)
		for name := range parsed[file].Scope.Objects {
			declaredIn[filepath.Dir(file)+"."+name] = file
		}
	}
	for file, syntax := range parsed {
		for _, name := range syntax.Unresolved {
			if other := declaredIn[filepath.Dir(file)+"."+name.Name]; other != "" {
				t.Errorf("%s uses %s of %s; move it to evidence or repair", file, name.Name, other)
			}
		}
		for _, imported := range syntax.Imports {
			if strings.Contains(imported.Path.Value, "/rewrite/rules") {
				t.Errorf("%s imports %s", file, imported.Path.Value)
			}
		}
	}
}
