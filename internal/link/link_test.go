package link

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/command"
	"github.com/linkshim/linkshim/internal/lists"
	"github.com/linkshim/linkshim/internal/objfile"
	"github.com/linkshim/linkshim/test/harness"
)

const symbolCount = 8

// generateInputs makes objects, archives and shared libraries with random needs, and returns the words that name them.
func generateInputs(t *testing.T, random *rand.Rand) (words []string) {
	t.Helper()
	needs := func(count int) string {
		return strings.Join(lists.Map(random.Perm(symbolCount)[:count], func(n int) string { return fmt.Sprint("s", n) }), " ")
	}
	script := `. "$CASES/standins.sh"; object main.o main '` + needs(3) + "'\n"
	for n := range symbolCount {
		own := fmt.Sprint("s", n)
		script += fmt.Sprintf("archive a/lib%s.a %[1]s '%s'; shared b/lib%[1]s.so %[1]s\n", own, strings.ReplaceAll(needs(random.IntN(3)), own, ""))
		words = append(words, "-l"+own, "a/lib"+own+".a", "b/lib"+own+".so")
	}
	box := harness.New(t)
	box.MustRun(t, harness.Plain, script)
	t.Chdir(box.Dir)
	return words
}

func generateLink(random *rand.Rand, inputs []string) []string {
	words := []string{"-La", "-Lb"}
	random.Shuffle(2, func(i, j int) { words[i], words[j] = words[j], words[i] })
	brackets := [][2]string{{"--start-group", "--end-group"}, {"--no-as-needed", "--as-needed"}, {"-Bstatic", "-Bdynamic"}}
	parts := [][]string{{"main.o"}}
	for range random.IntN(7) {
		part := lists.Map(random.Perm(len(inputs))[:1+random.IntN(3)], func(i int) string { return inputs[i] })
		if choice := random.IntN(2 * len(brackets)); choice < len(brackets) {
			part = lists.Without(part, func(word string) bool { return strings.HasSuffix(word, ".so") })
			part = slices.Concat([]string{"-Wl," + brackets[choice][0]}, part, []string{"-Wl," + brackets[choice][1]})
		}
		parts = slices.Insert(parts, len(parts)-random.IntN(2)*random.IntN(len(parts)+1), part)
	}
	if random.IntN(4) == 0 {
		words = append(words, fmt.Sprint("-Wl,-u,s", random.IntN(symbolCount)))
	}
	if random.IntN(4) == 0 {
		words = append(words, fmt.Sprint("-Wl,--wrap=s", random.IntN(symbolCount)))
	}
	if random.IntN(4) == 0 {
		words = append(words, fmt.Sprintf("-Wl,--defsym=s%d=main", random.IntN(symbolCount)))
	}
	return append(words, slices.Concat(parts...)...)
}

func modelOf(t *testing.T, words []string) *Link {
	t.Helper()
	cmd := harness.Must(command.Parse(command.Tool{Path: "gcc", Grammar: command.GCC}, words, func(string) string { return "" }))(t)
	question := DefaultsQuery(cmd)
	answer := harness.Must(exec.Command(question[0], question[1:]...).CombinedOutput())(t)
	return New(cmd, objfile.NewCache(), ParseDefaults(string(answer)))
}

func TestUndefinedSymbolsAreThoseOfTheRealLinkers(t *testing.T) {
	harness.Need(t, "gcc", "ld.bfd", "ld.gold", "ld.lld")
	t.Setenv("LC_ALL", "C")
	random := rand.New(rand.NewPCG(12, 6))
	inputs := generateInputs(t, random)
	reported := regexp.MustCompile("undefined (?:reference to (?:symbol )?.|symbol: )(s[0-9]+)")
	failures := 0
	for i := range 150 {
		words := append(generateLink(random, inputs), "-fuse-ld="+[]string{"bfd", "gold", "lld"}[i%3])
		output, _ := exec.Command("gcc", words...).CombinedOutput()
		want := lists.Map(reported.FindAllStringSubmatch(string(output), -1), func(match []string) string { return match[1] })
		var got []string
		for _, ref := range modelOf(t, words).Resolve(nil).Undefined {
			if strings.HasPrefix(ref.Name, "s") && ref.From.Kind == objfile.Relocatable {
				got = append(got, ref.Name)
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(lists.Distinct(want)))) {
			t.Errorf("gcc %s\nthe model leaves %q undefined, and the linker says:\n%s", strings.Join(words, " "), got, output)
		}
		failures += min(len(want), 1)
	}
	if failures < 30 || failures > 140 {
		t.Errorf("%d of the links fail, which shows too little", failures)
	}
}
