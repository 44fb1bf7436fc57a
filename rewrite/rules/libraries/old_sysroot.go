package libraries

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linkshim/linkshim/internal/dotted"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/link"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/loader"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/repair"
	"github.com/linkshim/linkshim/internal/rule"
	"github.com/linkshim/linkshim/internal/toolchain"
)

var OldSysroot = rule.Rule{
	Name:     "old-sysroot",
	Summary:  "Explains a library that was built for a newer glibc or libstdc++ than the compiler links against.",
	Symptoms: []string{"libcurand.so: undefined reference to `log2f@GLIBC_2.27'", "undefined reference to `...@GLIBCXX_3.4.30'"},
	Fix:      "use a newer sysroot or compiler; in conda, install a newer sysroot_linux-64",

	Stages:    evidence.AfterFailure | evidence.OnExistingFile | evidence.OnLinkOutput,
	Scope:     evidence.BrokenHostLink,
	Check:     checkOldSysroot,
	CheckFile: checkSystemVersions,
}

func checkOldSysroot(e *evidence.Command) (findings []rule.Finding) {
	for _, base := range [...]struct{ soname, prefix, fix string }{
		{"libc.so.6", "GLIBC_", "build with a newer sysroot (in conda, a newer sysroot_linux-64), " +
			"or use a release of the library that is built for this glibc"},
		{"libstdc++.so.6", "GLIBCXX_", "link with a newer compiler, or use a release of the library that is built for this one"},
	} {
		compilers := e.Resolved().WithSoname(base.soname)
		if compilers == nil || !e.Messages.Has("@"+base.prefix) {
			continue
		}
		have := dotted.Newest(compilers.Versions().Defined, base.prefix)
		for _, u := range lists.Filter(e.Resolved().Units, func(u *link.Unit) bool { return u.Kind == objfile.Shared }) {
			needed := lists.Map(u.Versions().Needed, func(v objfile.Version) string { return v.Name })
			if want := dotted.Newest(needed, base.prefix); slices.Compare(want, have) > 0 {
				why := fmt.Sprintf("%s needs %s%s, and the compiler's %s ends at %[2]s%[5]s",
					u.Name, base.prefix, want, compilers.Name, have)
				findings = append(findings, rule.Advice(u.Name+" "+base.soname, why, base.fix))
			}
		}
	}
	return findings
}

func checkSystemVersions(f *evidence.File) (findings []rule.Finding) {
	all := f.MissingVersions()
	for _, library := range f.Libraries() {
		missing := lists.Filter(all, func(v loader.MissingVersion) bool { return v.Library == library })
		name := toolchain.LibraryAt(library.Soname).Name
		isCompilers := name == "stdc++" || name == "gcc_s" || name == "gomp"
		if len(missing) == 0 || (!isCompilers && !toolchain.IsGlibc(name)) {
			continue
		}
		names := lists.Map(missing, func(v loader.MissingVersion) string { return v.Name })
		prefix := strings.TrimRight(missing[0].Name, "0123456789.")
		have := dotted.Newest(library.Versions().Defined, prefix)
		why := fmt.Sprintf("%s needs %s%s, and the loader takes %s, which ends at %[2]s%[5]s",
			missing[0].NeededBy.Name, prefix, dotted.Newest(names, prefix), repair.DescribeLoaded(f, library), have)
		fix := "build it on this system, or use a release that was built for this glibc; glibc cannot be upgraded by itself"
		if isCompilers {
			fix = howToGetNewer(f, library, func(other *objfile.Object) bool {
				return lists.All(names, func(name string) bool { return slices.Contains(other.Versions().Defined, name) })
			})
		}
		finding := rule.Advice(library.Soname, why, fix).Explaining(names...)
		finding.Suspect = f.IsOutput // a newer compiler's output runs wherever its libraries are found
		findings = append(findings, finding)
	}
	return append(findings, linkedWithOlderCXXLibrary(f)...)
}

// linkedWithOlderCXXLibrary finds the symbols that have no version, because the linker's libstdc++ lacked them too.
func linkedWithOlderCXXLibrary(f *evidence.File) []rule.Finding {
	const soname = "libstdc++.so.6"
	library := f.LibraryNamed(soname)
	isStandard := func(symbol string) bool { return strings.Contains(symbol, "St") || strings.HasPrefix(symbol, "__cxa_") }
	if library == nil || (f.IsOutput && !f.IsPythonModule) {
		return nil
	}
	lacking := lists.Filter(f.UnresolvedWhere(isStandard), func(u loader.Unresolved) bool {
		isInStd := strings.HasPrefix(evidence.FunctionName(u.Name), "std::") && !strings.Contains(evidence.Demangled(u.Name), "<")
		return u.Version.Name == "" && (isInStd || f.CopyWith(soname, u.Name) != "")
	})
	if len(lacking) == 0 {
		return nil
	}
	why := fmt.Sprintf("%s needs %s, and the loader takes %s, which is older than its compiler and lacks that",
		lacking[0].NeededBy.Name, evidence.Demangled(lacking[0].Name), repair.DescribeLoaded(f, library))
	hasSymbol := func(other *objfile.Object) bool { return other.Exports(lacking[0].Name) }
	finding := rule.Advice(soname, why, howToGetNewer(f, library, hasSymbol))
	finding.Suspect = f.IsOutput
	return rule.One(finding.ExplainingSymbols(lacking))
}

func howToGetNewer(f *evidence.File, library *objfile.Object, isNewEnough func(*objfile.Object) bool) string {
	const install = "install a newer one (in conda: conda install -c conda-forge libstdcxx libgcc)"
	if better, found := lists.Find(f.Loader.Read(f.InstalledCopies(library.Soname)...), isNewEnough); found {
		return fmt.Sprintf("%s; or, since %s is new enough: %s", install, better.Path, repair.HowToOverride(f, library, better.Path))
	}
	return install + ", or build with this system's compiler"
}
