package toolchain

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/internal/fspath"
	"github.com/linkshim/linkshim/test/harness"
)

// declarations returns a release's headers without their comments.
func declarations(t *testing.T, release string) (text string, folder string) {
	t.Helper()
	folder = filepath.Join(harness.Toolchain(t, "cuda"+release), "include")
	libraries := filepath.Join(harness.Toolchain(t, "headers"+release), "include")
	for _, pattern := range []string{folder + "/cuda.h", folder + "/cuda_runtime*.h", folder + "/*_types.h", folder + "/sm_*.h", folder + "/device_atomic*.h", libraries + "/cufft.h", libraries + "/cusparse.h"} {
		for _, file := range harness.Must(filepath.Glob(pattern))(t) {
			text += string(harness.Must(os.ReadFile(file))(t))
		}
	}
	return regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`).ReplaceAllString(text, ""), folder
}

func TestRemovalsAgreeWithTheHeaders(t *testing.T) {
	before, folderBefore := declarations(t, "12.9")
	after, folderAfter := declarations(t, "13.0")
	words := func(text string) map[string]bool {
		set := map[string]bool{}
		for _, word := range regexp.MustCompile(`\w+`).FindAllString(text, -1) {
			set[word] = true
		}
		return set
	}
	inBefore, inAfter := words(before), words(after)
	parameters := func(text, name string) string {
		if strings.Contains(text, " "+name+"_v2\n") && strings.HasPrefix(name, "cuda") {
			name += "_v2"
		}
		return regexp.MustCompile(`API ` + name + `\([^)]*\)`).FindString(text)
	}
	for _, r := range Removals() {
		wasThere, isThere := inBefore[r.Name], inAfter[r.Name]
		switch r.Kind {
		case Header:
			wasThere, isThere = fspath.Exists(folderBefore+"/"+r.Name), fspath.Exists(folderAfter+"/"+r.Name)
		case Member:
			isThere = words(regexp.MustCompile(`cudaDeviceProp\s*\{[^}]*`).FindString(after))[r.Name]
		case Signature:
			isThere = parameters(before, r.Name) == parameters(after, r.Name)
		case Unsynced: // declared only for older GPUs
			isThere = !inAfter[r.Name+"_sync"]
		case Alias:
			if !inAfter[r.Instead] {
				t.Errorf("%s, which stands for %s, does not exist", r.Instead, r.Name)
			}
		case Constant:
			value := regexp.MustCompile(r.Name + `\s*=\s*0x0?(\w+)`).FindStringSubmatch(before)
			if value == nil || !strings.HasSuffix(r.Instead, "0x"+value[1]+")") {
				t.Errorf("%s was %q, not %s", r.Name, value, r.Instead)
			}
		}
		if isThere || wasThere != (r.Release == "13.0") {
			t.Errorf("%s: but it is in 12.9: %t, and in 13.0: %t", r, wasThere, isThere)
		}
		for _, advised := range regexp.MustCompile(`\b(cuda|CU)[A-Za-z]\w+`).FindAllString(r.Instead, -1) {
			if !inAfter[advised] {
				t.Errorf("the advice for %s names %s, which does not exist", r.Name, advised)
			}
		}
	}
}
