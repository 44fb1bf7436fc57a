package libraries

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var OldSysroot = rule.Rule{
	Name:     "old-sysroot",
	Summary:  "Explains a library that was built for a newer glibc or libstdc++ than the compiler links against.",
	Symptoms: []string{"libcurand.so: undefined reference to `log2f@GLIBC_2.27'", "undefined reference to `...@GLIBCXX_3.4.30'"},
	Fix:      "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",

	Stages:    evidence.AfterFailure | evidence.OnFile,
	Scope:     evidence.BrokenCUDALink,
	Check:     checkOldSysroot,
	CheckFile: checkSystemVersions,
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

func checkSystemVersions(f *evidence.File) (findings []rule.Finding) {
	for _, library := range f.Libraries() {
		missing := lists.Filter(f.MissingVersions(), func(v evidence.MissingVersion) bool { return v.Library == library })
		name := toolchain.LibraryAt(library.Soname).Name
		isCompilers := name == "stdc++" || name == "gcc_s" || name == "gomp"
		if len(missing) == 0 || (!isCompilers && !toolchain.IsGlibc(name)) {
			continue
		}
		names := lists.Map(missing, func(v evidence.MissingVersion) string { return v.Name })
		prefix := strings.TrimRight(missing[0].Name, "0123456789.")
		why := fmt.Sprintf("%s needs %s%s, and the loader takes %s%s, which ends at %[2]s%[6]s",
			missing[0].Of.Name, prefix, dotted.Newest(names, prefix), library.Path, f.WhyTaken(library), dotted.Newest(library.Versions().Defined(), prefix))
		fix := "build it on this system, or use a release that was built for this glibc; glibc cannot be upgraded by itself"
		if isCompilers {
			fix = howToGetNewer(f, library, names)
		}
		findings = append(findings, rule.Advice(library.Soname, why, fix).For(names...))
	}
	return findings
}

func howToGetNewer(f *evidence.File, library *objfile.Object, versions []string) string {
	for _, path := range f.Copies(library.Soname) {
		other := f.Files.Imports(path)
		if other != nil && lists.All(versions, func(name string) bool { return slices.Contains(other.Versions().Defined(), name) }) {
			return fmt.Sprintf("%s is new enough: %s", path, f.HowToPrefer(library, path))
		}
	}
	return "install a newer one (in conda: conda install -c conda-forge libstdcxx libgcc), or build with this system's compiler"
}
