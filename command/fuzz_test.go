package command

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var fuzzTools = []Tool{{"gcc", GCC}, {"ld", LD}, {"nvcc", Nvcc}}

// An untouched command comes out byte for byte, and no edit can crash the renderer.
func FuzzArgv(f *testing.F) {
	for _, seed := range []string{
		"-Wl,-rpath\x00-Wl,/x,,\x00a.o\x00-Xlinker", "-Xcompiler\x00\"-Wl,-z,now\" -O2,\\,\x00-la,\"b,c\"\x00--x=cu",
		"--library=x\x00-(\x00-o", "-forward-unknown-opts\x00-Wl,a,b\x00-Xlinker=-Wl,-z,'\x00-optf=",
	} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, line string, at uint8) {
		if strings.Contains(line, "/") && (strings.Contains(line, "@") || strings.Contains(line, "opt")) {
			t.Skip("it could name any file of this machine")
		}
		argv := strings.Split(line, "\x00")
		for _, tool := range fuzzTools {
			c, err := Parse(tool, argv, noVariables)
			if err != nil {
				continue
			}
			if same, _, err := c.Apply(nil, ""); err != nil || !slices.Equal(same.Argv(), argv) {
				t.Fatalf("%s: %q came out as %v, %v", tool.Path, argv, same, err)
			}
			_, _, _ = c.MentionsCUDA(), c.Expanded(), c.Linker()
			a := &c.args[int(at)%len(c.args)]
			if _, _, err := c.Apply([]Edit{Replace(a, Lib("x")), Before(a, ForLinker("a,b")), Append(File("y"))}, "/scratch"); err != nil && !errors.Is(err, ErrInexpressible) {
				t.Fatal(err)
			}
		}
	})
}

// What we write for any words that a tool has read, it reads back.
func FuzzResponseFile(f *testing.F) {
	for _, seed := range []string{`a"b c"d 'e\'' \`, "\xff\xfea\x00 \x00", "\ufeff#x\r\n\"\" \"open"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range []syntax{gnuSyntax, llvmSyntax, moldSyntax, nvccSyntax} {
			words, _ := s.split(text)
			if again, wellFormed := s.split(JoinResponseFile(words)); !wellFormed || !slices.Equal(words, again) {
				t.Fatalf("syntax %d: %q came back as %q", s, words, again)
			}
		}
	})
}
