package rewrite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/objfile"
)

var oldSysroot = Rule{
	Name:     "old-sysroot",
	Summary:  "Explains a library that was built for a newer glibc or libstdc++ than the compiler links against.",
	Symptoms: []string{"libcurand.so: undefined reference to `log2f@GLIBC_2.27'", "undefined reference to `...@GLIBCXX_3.4.30'"},
	CMake:    "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",
	Make:     "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",
	looks:    AfterFailure,
	scope:    cudaLink,
	check:    checkOldSysroot,
}

func checkOldSysroot(p *pass) (findings []Finding) {
	libraries := p.resolved().Where(func(u *link.Unit) bool { return u.Kind == objfile.Shared })
	for _, base := range [...]struct{ soname, prefix, fix string }{
		{"libc.so.6", "GLIBC_", "build with a newer sysroot (in conda, a newer sysroot_linux-64), or use a release of the library that is built for this glibc"},
		{"libstdc++.so.6", "GLIBCXX_", "link with a newer compiler, or use a release of the library that is built for this one"},
	} {
		at := slices.IndexFunc(libraries, func(u *link.Unit) bool { return u.Soname == base.soname })
		if at < 0 || !p.said("@"+base.prefix) {
			continue
		}
		defined, _ := libraries[at].Versions()
		for _, u := range libraries {
			_, needed := u.Versions()
			if want, have := newest(needed, base.prefix), newest(defined, base.prefix); slices.Compare(want, have) > 0 {
				findings = append(findings, Finding{
					Why: fmt.Sprintf("%s needs %s, and the compiler's %s ends at %s", u.Name, base.prefix+dotted(want), libraries[at].Name, base.prefix+dotted(have)),
					Fix: base.fix,
				})
			}
		}
	}
	return findings
}

func newest(versions []string, prefix string) (best []int) {
	for _, version := range versions {
		var numbers []int
		for part := range strings.SplitSeq(strings.TrimPrefix(version, prefix), ".") {
			number, _ := strconv.Atoi(part)
			numbers = append(numbers, number)
		}
		if strings.HasPrefix(version, prefix) && slices.Compare(numbers, best) > 0 {
			best = numbers
		}
	}
	return best
}

func dotted(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ".")
}
