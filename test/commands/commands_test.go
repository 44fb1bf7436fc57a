package commands

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestExplainGivesCommandsThatWork(t *testing.T) {
	for name, test := range map[string]struct{ prepare, command string }{
		"response file": {`echo "main.o runtime.o -static -lcudart -Wl,-Map,map" >'a b.rsp'`, `gcc '@a b.rsp' -o app`},
		"device link": {`use caller.cu callee.cu launch.cuh; nvcc -arch=sm_90 -dc caller.cu callee.cu`,
			`g++ main.o caller.o callee.o -o app`},
		"variable": {`export NVCC_APPEND_FLAGS=-pthread`, `nvcc main.o runtime.o -o app`},
		"recompile": {
			`use kernel.cu launch.cuh; nvcc-shim -Xcompiler -fno-pie -c kernel.cu; ar rcs libgpu.a kernel.o`,
			`g++ main.o -L. -lgpu -o app`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.NewWithRuntimeUser(t).MustRun(t, harness.Installed, test.prepare+`
				echo old >app; before=$(sha256sum -- *)
				text=$(linkshim explain -- `+test.command+`)
				[[ $(sha256sum -- *) == "$before" && -z $(ls "$TMPDIR") && ! -e $XDG_STATE_HOME/linkshim ]]
				eval "${text#*The corrected command:}"
				runs ./app`)
		})
	}
}

func TestExplainVerdicts(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	explain := func(words string) harness.Result { return box.Run(t, harness.Installed, `linkshim explain `+words) }
	explain(`-- `+harness.HealthyLink).Want(t, 0, "works as it is")
	explain(`gcc -c main.c`).Want(t, 0, "left alone")
	explain(`-- gcc main.o -o app`).Want(t, 1, "undefined reference", "no rule knows")
	explain(`-- gcc -c absent.c`).Want(t, 1, "no rule knows")
	explain(`-- sh -c 'echo out; exit 3'`).Want(t, 3, "^out\n.*no rule knows the cause")
	explain(`make`).Want(t, 2, "there is no file make")
	var answer struct {
		Event     struct{ Repairs []struct{ Rule string } }
		Corrected []string
	}
	harness.Check(t, json.Unmarshal([]byte(explain(`--json -- `+harness.BrokenLink).Output), &answer))
	if len(answer.Corrected) != 1 || len(answer.Event.Repairs) != 1 || answer.Event.Repairs[0].Rule != "missing-library" {
		t.Errorf("got %+v", answer)
	}
}

func TestLog(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	box.MustRun(t, harness.Activated, `mkdir one two; cp ./*.o one; cp ./*.o two
		(cd one; `+harness.BrokenLink+`; `+harness.BrokenLink+`); echo '{"format":1,"ti' >>"$XDG_STATE_HOME/linkshim/journal.jsonl"
		(cd two; `+harness.BrokenLink+` -lnvToolsExt; `+harness.HealthyLink+`)`)
	one := box.Run(t, harness.Installed, `cd one; linkshim log`)
	one.Want(t, 0, `2 commands`, `missing-library\n  app: repaired, 2 times`,
		`in Make: .*-lcudart_static`, `1 line .*skipped`)
	if strings.Contains(one.Output, "retired-library") {
		t.Errorf("another project shows: %s", one)
	}
	box.Run(t, harness.Installed, `cd one; linkshim log --all --json`).
		Want(t, 0, `"commands": 3`, `"skipped": 1`, `"name": "retired-library"`)
}

func TestDoctorsCuresWork(t *testing.T) {
	harness.Need(t, "cmake", "make")
	for name, test := range map[string]struct{ breakage, argument, finding string }{
		"two majors":   {`export CUDA_HOME=` + harness.Toolkit(t, "13.0"), "", "two CUDA majors"},
		"bad setting":  {`export LINKSHIM_MODE=loud`, "", "LINKSHIM_MODE"},
		"stub in path": {`ln -s "$CUDA/lib64/stubs/libcuda.so" libcuda.so.1; export LD_LIBRARY_PATH=$PWD`, "", "is a stub"},
		"path order":   {`PATH=/usr/bin:$(linkshim path):$PATH`, "", "comes before"},
		"static tool":  {`mkdir own; echo 'int main(void) { return 0; }' | gcc -static -xc - -o own/clang; PATH=$PWD/own:$PATH`, "", "own/clang .* static program"},
		"configure fails": {`printf 'cmake_minimum_required(VERSION 3.18)\nproject(p C)\nmessage(FATAL_ERROR no)' >CMakeLists.txt
			cmake -B out || :`, "out", "C links are not covered"},
		"data folder gone": {`printf 'cmake_minimum_required(VERSION 3.18)\nproject(p C)' >CMakeLists.txt
			cmake -B out -DCMAKE_PROJECT_INCLUDE="$(linkshim cmake)"; rm -r "$XDG_DATA_HOME/linkshim"`, "out", "which is gone"},
		"cmake folder": {`echo 'cmake_minimum_required(VERSION 3.18)
			project(p C)' >CMakeLists.txt; cmake -B out`, "out", "C links are not covered"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box := harness.New(t)
			box.UseToolkit(t, harness.Toolkit(t, "12.9"))
			box.Run(t, harness.Installed, test.breakage+`
				linkshim doctor `+test.argument+` | tee report; [[ ${PIPESTATUS[0]} == 1 ]]
				eval "$(sed -n 's/^ *cure: //p' report)"
				linkshim doctor --json `+test.argument).Want(t, 0, "PROBLEM .*"+test.finding, `"problems": 0`, "CUDA 12.9")
		})
	}
}

func TestMistakesGetSuggestions(t *testing.T) {
	t.Parallel()
	box := harness.New(t)
	box.Run(t, harness.Installed, `linkshim docter`).Want(t, 2, "^linkshim: .*doctor")
	box.Run(t, harness.Installed, `linkshim rules static-cdua`).Want(t, 2, "did you mean static-cuda")
	box.Run(t, harness.Installed, `linkshim rules Static-CUDA`).Want(t, 0, "attempted static link")
	box.Run(t, harness.Installed, `linkshim run`).Want(t, 2, "a command is missing")
	box.Run(t, harness.Installed, `linkshim __complete rules rpa`).Want(t, 0, "rpath-link")
}

func TestShellsActivateAndDeactivate(t *testing.T) {
	const ownPreload = "it's`>ran`\\.so"
	for shell, script := range map[string]string{
		"bash": `env >before; eval "$(linkshim env)"; ` + harness.BrokenLink + `; eval "$(linkshim env --off)"; env >after`,
		"zsh":  `env >before; eval "$(linkshim env --shell zsh)"; ` + harness.BrokenLink + `; eval "$(linkshim env --off)"; env >after; :`,
		"fish": `env >before; linkshim env --shell fish | source; ` + harness.BrokenLink + `
			linkshim env --shell fish --off | source; env >after`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			harness.Need(t, shell)
			box := harness.NewWithRuntimeUser(t)
			box.MustRun(t, harness.Plain, `gcc -shared -xc /dev/null -o "$1"`, ownPreload)
			box.Env["LD_PRELOAD"] = box.Path(ownPreload)
			box.Run(t, harness.Installed, shell+` -c "$1"; ./app; [[ ! -e ran ]]
				diff <(grep -v '^SHLVL' before | sort) <(grep -v '^SHLVL' after | sort)`, script).WantRepaired(t)
		})
	}
}
