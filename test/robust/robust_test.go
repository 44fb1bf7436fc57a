package robust

import (
	"regexp"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// capped is far above what these commands need. Go reserves address space that it never uses.
const capped = `ulimit -v 3000000 -t 30; `

func TestPastALimitTheShimStepsAside(t *testing.T) {
	for name, test := range map[string]struct{ tool, script, message string }{
		"cycle":     {`echo "$@" >got`, `echo @a @a >a; gcc @a; has got '^@a$'`, "include itself"},
		"huge file": {`echo "$@" >got`, `truncate -s 100G a; gcc @a; has got '^@a$'`, "16 MiB"},
		"output":    {`head -c 40M /dev/zero`, `gcc a.o | wc -c | grep -x 41943040`, "16 MiB"},
		"input":     {`wc -c >got`, `head -c 100M /dev/zero | gcc -xc -; has got 104857600`, "64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.New(t)
			box.FakeTool(t, "gcc", test.tool)
			result := box.Run(t, harness.Activated, capped+test.script)
			result.Want(t, 0, "linkshim: stepping aside: .*"+test.message)
			if result.Messages() != 1 {
				t.Errorf("want one line: %s", result)
			}
		})
	}
}

func TestPipesAreLeftForTheTool(t *testing.T) {
	t.Parallel()
	harness.Need(t, "clang")
	harness.NewWithRuntimeUser(t).Run(t, harness.Activated, capped+`mkfifo pipe pipe.c
		echo main.o runtime.o >pipe & clang @pipe -L"$CUDA/lib64" -lcudart -o app; runs ./app
		cat main.c >pipe.c & gcc pipe.c runtime.o -L"$CUDA/lib64" -lcudart -o app; runs ./app
		# A second run would read nothing, and succeed with an empty library.
		if gcc -shared -xc <(cat main.c) -lcuda -lnvToolsExt -o lib.so 2>errors; then exit 1; fi; lacks errors linkshim`).WantSilent(t)
}

func TestDamagedInputsGiveTheToolsOwnFailure(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.MustRun(t, harness.Plain, `ar rcs whole.a runtime.o; gcc -shared runtime.o -o whole.so; cp runtime.o whole.o`)
	for _, ending := range []string{".o", ".a", ".so"} {
		whole := box.Read(t, "whole"+ending)
		for _, size := range []int{5, 30, 100, len(whole) / 2} {
			box.Write(t, "cut"+ending, whole[:size])
			link := capped + `gcc main.o ./cut` + ending + ` -L"$CUDA/lib64" -lcudart -o app`
			plain, shimmed := box.Run(t, harness.Plain, link), box.Run(t, harness.Activated, link).WithoutSummary()
			if plain.Output != shimmed.Output || plain.OK() != shimmed.OK() {
				t.Errorf("%d bytes of a %s give %s\nnot %s", size, ending, shimmed, plain)
			}
		}
	}
}

func TestManyShimsAtOnce(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.Env["LINKSHIM_QUIET"] = "1"
	box.Run(t, harness.Activated, `seq 64 | xargs -P 64 -I{} `+harness.BrokenLink+`{}
		linkshim log --json; stat -c %a "$XDG_STATE_HOME"/linkshim{,/journal.jsonl} "$(dirname "$(linkshim cmake)")"`).
		Want(t, 0, `"commands": 64`, `"skipped": 0`, `700\n600\n700\n$`)
}

// Each round kills activation, a recorded compile or a repair a little later than the last.
func TestKillLeavesNothingThatMisleads(t *testing.T) {
	t.Parallel()
	harness.NewWithRuntimeUser(t).MustRun(t, harness.Installed, `
		for delay in 0.00{1,2,3,5,8} 0.0{12,2,3,5,8} 0.12; do
			rm -rf "$XDG_DATA_HOME/linkshim"
			timeout -s KILL $delay linkshim run -- `+harness.BrokenLink+` || :
			timeout -s KILL $delay linkshim path || :
			PATH=$(linkshim path):$PATH `+harness.BrokenLink+`
			timeout -s KILL $delay nvcc-shim -Xcompiler -fno-pie -c runtime.c || :
			linkshim run -- nvcc -Xcompiler -fno-pie -c runtime.c
			linkshim run -- `+harness.BrokenLink+`
			./app
		done
		linkshim log --json | grep '"skipped": 0'`)
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	// A limit on file size fails a write part of the way through, as a full disk does.
	box.FakeTool(t, "gcc", `ulimit -S -f unlimited; exec /usr/bin/gcc "$@"`)
	box.Run(t, harness.Installed, `journal=$XDG_STATE_HOME/linkshim/journal.jsonl
		(ulimit -S -f 1; linkshim path) 2>&1 | cat
		linkshim run -- `+harness.BrokenLink+`; cp "$journal" before
		(ulimit -S -f 1; linkshim run -- `+harness.BrokenLink+`) 2>&1 | cat
		cmp "$journal" before; ./app`).Want(t, 0, "file too large", "cannot write the journal")
}

func TestFailedRepairKeepsTheOriginalResult(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	// The first run links and loses the runtime; the repaired one fails as bfd does, removing the output.
	box.FakeTool(t, "gcc", `[[ $* != *runtime.o*-lcudart* ]] || { rm -f lib.so; echo no room >&2; exit 1; }; exec /usr/bin/gcc "$@"`)
	box.Run(t, harness.Installed, `link=(gcc -shared -Wl,--as-needed -L"$CUDA/lib64" -lcudart runtime.o -o lib.so)
		"${link[@]}"; mv lib.so want; ld-shim "${link[@]}"; cmp lib.so want; [[ -z $(ls -A "$TMPDIR"; find . -name '.link*') ]]`).
		Want(t, 0, "cannot repair", "no room")
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	harness.Need(t, "cmake", "ninja", "make")
	const name = "a b,'\"$(touch ran)`touch ran`\x1b[31m"
	box := harness.NewWithRuntimeUser(t)
	box.Env["XDG_DATA_HOME"] += "/it's $HOME, (x)"
	result := box.Run(t, harness.Activated, `mkdir -p "$1/lib64"; cp "$CUDA"/lib64/libcudart.so* "$1/lib64"
		gcc -shared runtime.o -L"$1/lib64" -lcudart -o "lib$1.so"
		gcc main.o "./lib$1.so" -L"$1/lib64" -o "$1.out"; runs "./$1.out"
		linkshim log
		printf 'cmake_minimum_required(VERSION 3.18)\nproject(p C)\nadd_executable(app main.o runtime.o)\n' >CMakeLists.txt
		echo 'set_property(TARGET app PROPERTY LINKER_LANGUAGE C)' >>CMakeLists.txt
		for generator in Ninja 'Unix Makefiles'; do
			cmake -B "out$generator" -G "$generator" -DCMAKE_PROJECT_INCLUDE="$(linkshim cmake)"; linkshim env --off >off
			(. ./off; cmake --build "out$generator"); "out$generator/app"
		done
		[[ -z $(find . -name ran) ]]`, name)
	result.Want(t, 0, "rpath-link")
	if regexp.MustCompile(`(?m)^(linkshim|  ).*\x1b`).MatchString(result.Output) {
		t.Errorf("an escape code reaches the terminal: %q", result.Output)
	}
}

func TestScratchFilesStayOutOfDependencyFiles(t *testing.T) {
	t.Parallel()
	harness.NewWithRuntimeUser(t).MustRun(t, harness.Activated, `nvcc -Xcompiler -fno-pie -c runtime.c main.c
		`+harness.HealthyLink+` -Wl,--dependency-file=app.d; has app.d libcudart; lacks app.d linkshim-[0-9]`)
}
