package loading

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

var UnusableLibrary = rule.Rule{
	Name: "unusable-library",
	Summary: "Explains a library that the loader finds and cannot use: it is empty, text or cut short, " +
		"or it needs static thread-local storage or an executable stack after the process has started.",
	Symptoms: []string{"libx.so.1: file too short", "libx.so: cannot allocate memory in static TLS block"},
	Fix:      "install that library again, or remove the file if a whole copy comes later on the loader's path",

	Stages:    evidence.OnExistingFile | evidence.OnLinkOutput,
	CheckFile: checkUnusableLibrary,
}

func checkUnusableLibrary(f *evidence.File) []rule.Finding {
	if f.Unusable == nil {
		return nil
	}
	path := f.Unusable.Path
	fix := "install that library again"
	if copies := f.InstalledCopies(filepath.Base(path)); len(copies) > 0 {
		fix += ", or put " + copies[0] + " in its place"
	}
	defect := cmp.Or(objfile.Defect(path), "a program, or a library for another system")
	return rule.One(rule.Advice(path, fmt.Sprintf("the loader stops at %s, which is %s", path, defect), fix))
}
