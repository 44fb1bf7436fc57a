package makefile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestSurvey(t *testing.T) {
	const byPath = "NVCC = /opt/cuda/bin/nvcc\n"
	nvcc, host := Needs{Nvcc: true}, Needs{HostCompiler: true}
	for name, test := range map[string]struct {
		file, text, args, env string
		want                  Needs
	}{
		"bare names":        {text: "NVCC = nvcc\nCXX = g++\n"},
		"no CUDA":           {text: "CC = /usr/bin/clang\n"},
		"comment":           {text: "# " + byPath},
		"CRLF":              {text: "CC = /usr/bin/clang\r\nLDLIBS = -lcudart\r\n", want: host},
		"triplet":           {text: "LDLIBS = -lcuda\n", env: "CXX=/env/bin/x86_64-conda-linux-gnu-c++", want: host},
		"unused variable":   {text: "NVCC = nvcc\n", env: "CUDACXX=/opt/cuda/bin/nvcc"},
		"used variable":     {text: "NVCC = ${CUDACXX}\n", env: "CUDACXX=/opt/cuda/bin/nvcc", want: nvcc},
		"asks for linker":   {text: "LD = $(shell /x/gcc -print-prog-name=ld) -lcuda\n"},
		"own GPATH":         {text: byPath + "GPATH?=src\n"},
		"automake's name":   {text: byPath + "CYGPATH_W = echo\nclean: ; rm GPATH\n", want: nvcc},
		"includes itself":   {text: "include Makefile Makefile\n" + byPath, want: nvcc},
		"folders add up":    {file: "a/b/makefile", text: byPath, args: "-Ca --directory b", want: nvcc},
		"second file":       {file: "a/x.mk", text: byPath, args: "-f absent --file=x.mk -C a", want: nvcc},
		"past the bound":    {text: strings.Repeat("\n", maxBytes) + byPath},
		"targets":           {text: "a $(B)/c: ; $(NVCC) a.cu\nclean:\n\trm a\nd:\n\t@:\n\t$(LINK) -o d\n", want: Needs{Targets: []string{"a", "$(value B)/c", "d"}}},
		"targets with code": {text: "$(shell date) )$(a $$b: ; nvcc a.cu\nlib: ; ./configure && $(CC) a.c\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if test.file == "" {
				test.file = "Makefile"
			}
			harness.Check(t, os.MkdirAll(filepath.Dir(test.file), 0o700))
			harness.Check(t, os.WriteFile(test.file, []byte(test.text), 0o600))
			if got := Invoked(strings.Fields(test.args)).Survey(strings.Fields(test.env)); !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
