package makefile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// describe gives the chosen targets, and "?" for a guess.
func describe(t Targets) string {
	text := strings.Join(t.Chosen, " ")
	if t.Guess {
		text += "?"
	}
	return text
}

func TestSurvey(t *testing.T) {
	const (
		define = "NVCC = /opt/cuda/bin/nvcc\n"
		use    = "app: a.o\n\t$(NVCC) $^\n"
		link   = "app: a.o ; $(LINK) $^ -lcuda\n"
	)
	var doubling strings.Builder
	for i := range 200 {
		fmt.Fprintf(&doubling, "V%d = $(V%d)$(V%[2]d)\n", i, i+1)
	}
	for name, test := range map[string]struct{ text, otherFile, otherText, args, env, nvcc, links string }{
		"bare names":         {text: "NVCC = nvcc\nLINK = g++\n" + use + link},
		"no CUDA":            {text: "CC = /usr/bin/clang\n"},
		"comment":            {text: "# " + define + use},
		"CRLF":               {text: strings.ReplaceAll(define+use, "\n", "\r\n"), nvcc: "app"},
		"only its rules":     {text: define + use + "%.o: %.cu ; $(NVCC) -c $<\nlib.a: a.o ; ar rc $@ $^\n", nvcc: "app %.o"},
		"either branch":      {text: "ifdef A\nNVCC = nvcc\nelse\n\tNVCC := $(C)/nvcc\nendif\n" + use, nvcc: "app"},
		"argument wins":      {text: define + use, args: "NVCC=nvcc"},
		"unused variable":    {text: "NVCC = nvcc\n" + use, env: "CUDACXX=/opt/cuda/bin/nvcc"},
		"used variable":      {text: "NVCC = ${CUDACXX}\n" + use, env: "CUDACXX=/opt/cuda/bin/nvcc", nvcc: "app"},
		"sets PATH":          {text: "export PATH := /c:$(PATH)\nNVCC = nvcc\n" + use, nvcc: "app"},
		"canned recipe":      {text: define + "define run\n\t$(NVCC) $1\nendef\napp: ; @$(call run,a.cu)\n", nvcc: "app"},
		"template":           {text: define + "define rule\n$(1): $(1).o\n\t$$(NVCC) $$^\nendef\n", nvcc: "?"},
		"variable target":    {text: define + "B := $(shell pwd)\nE = ${B}/app\n$(E): ; $(NVCC)\n", nvcc: "$(value B)/app"},
		"reassigned target":  {text: define + "E = a\n$(E): ; $(NVCC)\nE = b\n", nvcc: "$(value E)?"},
		"target with a call": {text: define + "B = $(error unset)\n$(B)/app: ; $(NVCC)\n", nvcc: "?"},
		"endless target":     {text: define + "A = $(A)$(A)\n$(A): ; $(NVCC)\n", nvcc: "?"},
		"static pattern":     {text: define + "$(A:.c=.o): %.o: %.cu ; $(NVCC)\n", nvcc: "%.o"},
		"folder of nvcc":     {text: define + use + "b: ; g++ -L$(dir $(NVCC))../lib\n", nvcc: "app"},
		"computed call":      {text: define + "a: ; $(NVCC)\nb: ; $(call RUN$(X),b)\n", nvcc: "a b"},
		"indented":           {text: "all: app\nGPU = 1\nifdef GPU\n\t" + define + "endif\n" + use, nvcc: "app"},
		"built-in variable":  {text: "LINK = $(LINK.cc) $(shell python3 -c 'f()')\nCXX = /x/clang++\n" + link, links: "app?"},
		"handed on":          {text: "LINK = CC=/x/gcc sh build.sh\n" + link},
		"ccache on PATH":     {text: "PATH := /usr/lib/ccache:$(PATH)\nLINK = gcc\n" + link + "\tgcc -c b.c\n"},
		"partial link":       {text: "LINK = /x/gcc\ncuda.o: a.o ; $(LINK) -r $^\n"},
		"unnamed configure":  {text: "CC = /x/clang\n$(call f,cuda): a.c ; ./configure\n"},
		"computed target":    {text: define + "$(shell date) $(A:.c=): ; $(NVCC)\n", nvcc: "?"},
		"built-in rules":     {text: "LDLIBS = -lcuda\n", env: "CXX=/env/bin/x86_64-conda-linux-gnu-c++", links: "?"},
		"prefix":             {text: "CROSS ?=\nCROSS = /x/a-b-\nLINK = $(CROSS)g++\n" + link, links: "app"},
		"unknown target":     {text: "LINK = /x/$(HOST)-g++\n" + link, links: "app"},
		"version":            {text: "V = 14\nLINK = /x/clang++-$(V)\n" + link, links: "app"},
		"compile":            {text: "LINK = /x/clang -c\n" + link},
		"compile and link":   {text: "LINK = /x/clang\n" + link + "\t$(LINK) -c b.c\n", links: "app"},
		"cached compile":     {text: "LINK = /usr/lib/ccache/gcc\n" + link + "\t$(LINK) -c b.c\n"},
		"configure":          {text: "LINK = ./configure CC=/x/clang\n" + link},
		"asks for linker":    {text: "LINK = /x/gcc\nLD = $(shell $(LINK) -print-prog-name=ld)\n" + link},
		"own GPATH":          {text: define + use + "GPATH?=src\n"},
		"automake's GPATH":   {text: define + use + "CYGPATH_W = echo\nclean: ; rm GPATH\n", nvcc: "app"},
		"lists variables":    {text: define + use + "ALL = $(.VARIABLES)\n"},
		"traced":             {text: define + use, env: "LD_PRELOAD=libexec.so"},
		"includes itself":    {text: "include Makefile Makefile\n" + define + use, nvcc: "app"},
		"include not found":  {text: define + "include $(RULES)\n", nvcc: "?"},
		"include by value":   {text: "include $(MK)/a.$(X)\n" + use, otherFile: "mk/a.linux", otherText: define, env: "MK=mk", nvcc: "app"},
		"include from top":   {text: define, otherFile: "sub/Makefile", otherText: "include $(TOP)/Makefile ../Makefile\n" + use, args: "-sC sub", nvcc: "app"},
		"include folder":     {text: "include a.mk\n" + use, otherFile: "mk/a.mk", otherText: define, args: "-I mk", nvcc: "app"},
		"folders add up":     {otherFile: "a/b/x.mk", otherText: define + use, args: "-Ca -f absent --file=x.mk --directory b", nvcc: "app"},
		"past the bound":     {text: strings.Repeat("\n", maxBytes) + define + use},
		"endless variables":  {text: doubling.String() + "A = x$(A)\nNVCC = $(V0)$(A)/nvcc\n" + use, nvcc: "app"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for file, text := range map[string]string{"Makefile": test.text, cmp.Or(test.otherFile, "unused"): test.otherText} {
				harness.Check(t, os.MkdirAll(filepath.Dir(file), 0o700))
				harness.Check(t, os.WriteFile(file, []byte(text), 0o600))
			}
			needs := Invoked(strings.Fields(test.args)).Survey(strings.Fields(test.env))
			if nvcc, links := describe(needs.Nvcc), describe(needs.Links); nvcc != test.nvcc || links != test.links {
				t.Errorf("got nvcc %q and links %q, want %q and %q", nvcc, links, test.nvcc, test.links)
			}
		})
	}
}

// Whatever a makefile holds, the hook gets names and the text of variables, and nothing to expand.
func FuzzSurvey(f *testing.F) {
	f.Add("NVCC = /c/nvcc\n$(A)/x ${B} $(shell date) ),a: b ; $(NVCC)\ndefine x\n$(1):\n\t/c/clang\nendef\n")
	f.Fuzz(func(t *testing.T, text string) {
		t.Chdir(t.TempDir())
		harness.Check(t, os.WriteFile("Makefile", []byte(text), 0o600))
		needs := Invoked(nil).Survey(nil)
		reference := regexp.MustCompile(`\$\(value [^$() ,]+\)`)
		for _, target := range slices.Concat(needs.Nvcc.Chosen, needs.Nvcc.Spared, needs.Links.Chosen, needs.Links.Spared) {
			if strings.ContainsAny(reference.ReplaceAllString(target, ""), "$(){},#\\ \n") {
				t.Errorf("%q has syntax in it", target)
			}
		}
	})
}
