package device

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/internal/gpu"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/internal/rule"
)

var DeviceFunction = rule.Rule{
	Name: "device-function",
	Summary: "Explains a device function or variable that nvlink cannot reach (it is in a shared library, was compiled without -dc, " +
		"or exists for another architecture only) or finds twice.",
	Symptoms: []string{"nvlink error   : Undefined reference to '_Z5twicei'", "nvlink error   : Multiple definition of '_Z5twicei'", "ptxas fatal   : Unresolved extern function"},
	Fix:      "compile every file that shares device code with -dc and the same architectures, and link objects or archives",

	Stages: evidence.AfterFailure,
	Scope:  evidence.NvccStep,
	Check:  checkDeviceFunction,
}

const maxFunctionsExplained = 5

func checkDeviceFunction(e *evidence.Command) (findings []rule.Finding) {
	namedAfter := func(phrase string) []string {
		symbols := e.Messages.QuotedAfter(phrase)
		return symbols[:min(len(symbols), maxFunctionsExplained)]
	}
	for _, symbol := range namedAfter("Unresolved extern function") {
		findings = append(findings, rule.Advice(symbol,
			fmt.Sprintf("a kernel calls %s, which is not defined in its file, and this compile makes no relocatable device code", evidence.Demangled(symbol)),
			"compile this file and the one that defines it with -dc (or -rdc=true)"))
	}
	for _, symbol := range namedAfter("Multiple definition of") {
		_, where, _ := strings.Cut(e.Messages.Text, "Multiple definition of '"+symbol+"' ")
		where, _, _ = strings.Cut(where, "\n")
		findings = append(findings, rule.Advice(symbol,
			fmt.Sprintf("the device code defines %s twice: %s", evidence.Demangled(symbol), strings.TrimSpace(where)),
			"if it comes from a header, make it inline or static; nvlink reads every member of an archive, used or not"))
	}
	for _, symbol := range namedAfter("Undefined reference to") {
		// nvcc leaves a host symbol for each device function and variable, which shows where that is.
		defines := func(o *objfile.Object) bool { return o.AllDefinitions()[symbol] }
		definer, found := lists.Find(e.DeviceObjects(e.Link().Named()), defines)
		if !found {
			definer, found = lists.Find(sharedLibrariesOfBuild(e), defines)
		}
		if found {
			findings = append(findings, whyUnreachable(symbol, definer))
		} else {
			findings = append(findings, rule.Advice(symbol,
				fmt.Sprintf("no object or archive on the line has the device code of %s, and nvlink reads no shared library", evidence.Demangled(symbol)),
				"put the object that defines it on the line, compiled with -dc, or a static library of it"))
		}
	}
	return findings
}

// sharedLibrariesOfBuild returns those with device code in the CMake folder. CMake leaves them off a device link.
func sharedLibrariesOfBuild(e *evidence.Command) (libraries []*objfile.Object) {
	dir, _ := os.Getwd()
	root := fspath.NearestWith(dir, "CMakeCache.txt")
	if root == "" {
		return nil
	}
	entriesLeft := 20000
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		entriesLeft--
		switch {
		case err != nil || entriesLeft < 0:
			return filepath.SkipAll
		case entry.IsDir() && entry.Name() == "CMakeFiles":
			return filepath.SkipDir
		case entry.Type().IsRegular() && strings.Contains(entry.Name(), ".so"):
			libraries = append(libraries, e.Files.Linked(path))
		}
		return nil
	})
	return lists.Filter(libraries, func(o *objfile.Object) bool { return o != nil && o.DeviceBytes > 0 })
}

// whyUnreachable says why nvlink misses a definition in an object.
func whyUnreachable(symbol string, definer *objfile.Object) rule.Finding {
	name := evidence.Demangled(symbol)
	if definer.Kind == objfile.Shared {
		return rule.Advice(symbol,
			fmt.Sprintf("the device code of %s is in the shared library %s, and nvlink reads only objects and archives", name, definer.Name),
			"link its objects or a static library of them, or define it in a header")
	}
	if !definer.NeedsDeviceLink {
		return rule.Advice(symbol,
			fmt.Sprintf("%s defines %s but was compiled without -dc, so its device code is not relocatable", definer.Name, name),
			"compile it with -dc (or -rdc=true)")
	}
	archs, _ := evidence.Architectures(definer)
	return rule.Advice(symbol,
		fmt.Sprintf("%s has %s for sm_%s only, and nvlink found no device code of it for this link's architectures", definer.Name, name, strings.Join(lists.Map(archs, gpu.Arch.String), " and sm_")),
		"compile all objects, and link, with the same -arch or -gencode options; and declare it __device__ where it is defined")
}
