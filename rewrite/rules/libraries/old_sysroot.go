package libraries

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

// OldSysroot is the rule old-sysroot.
var OldSysroot = rule.Rule{
	Name:     "old-sysroot",
	Summary:  "Explains a library that was built for a newer glibc or libstdc++ than the compiler links against.",
	Symptoms: []string{"libcurand.so: undefined reference to `log2f@GLIBC_2.27'", "undefined reference to `...@GLIBCXX_3.4.30'"},
	CMake:    "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",
	Make:     "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",

	Stages: evidence.AfterFailure,
	Scope:  evidence.BrokenCUDALink,
	Check:  checkOldSysroot,
}

func checkOldSysroot(e *evidence.Command) (findings []rule.Finding) {
	for _, base := range [...]struct{ soname, prefix, fix string }{
		{"libc.so.6", "GLIBC_", "build with a newer sysroot (in conda, a newer sysroot_linux-64), or use a release of the library that is built for this glibc"},
		{"libstdc++.so.6", "GLIBCXX_", "link with a newer compiler, or use a release of the library that is built for this one"},
	} {
		compilers := e.Resolved().WithSoname(base.soname)
		if compilers == nil || !e.Messages.Has("@"+base.prefix) {
			continue
		}
		have := dotted.Newest(compilers.Versions().Defined(), base.prefix)
		for _, u := range e.Resolved().Where(func(u *link.Unit) bool { return u.Kind == objfile.Shared }) {
			if want := dotted.Newest(u.Versions().Needed(), base.prefix); slices.Compare(want, have) > 0 {
				findings = append(findings, rule.Advice(u.Name+" "+base.soname,
					fmt.Sprintf("%s needs %s%s, and the compiler's %s ends at %s%s", u.Name, base.prefix, want, compilers.Name, base.prefix, have), base.fix))
			}
		}
	}
	return findings
}
