package commands

import (
	"os"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

func TestPathInANamedFolder(t *testing.T) {
	t.Parallel()
	box := harness.NewWithRuntimeUser(t)
	// As with /usr/local/cuda, nvcc is reached through a link.
	box.Run(t, harness.Installed, `ln -s "$CUDA" cuda; PATH=$PWD/cuda/bin:$PATH; umask 077; linkshim path 'opt/the shims'`).
		Want(t, 0, `^/\S+/opt/the shims/bin\n$`)
	box.MustRun(t, harness.Plain, `[[ -z $(find opt ! -type l ! -perm -005) && -z $(ls "$XDG_DATA_HOME") ]]`)

	const onPath = `PATH="$PWD/opt/the shims/bin:$PATH"; `
	box.Run(t, harness.Plain, onPath+`rm -f app; `+harness.BrokenLink+`; runs ./app
		nvcc -c runtime.c; [[ -e $(dirname "$(command -v nvcc)")/../include/cuda.h ]]`).WantRepaired(t)
	box.Run(t, harness.Installed, onPath+`linkshim run -- `+harness.BrokenLink).Want(t, 0, `1 command repaired`)

	// A tool that has gone must lose its shim, and the folder must not shim itself.
	box.MustRun(t, harness.Installed, `install -D /bin/true extra/gcc-99; PATH=$PWD/extra:$PATH linkshim path 'opt/the shims'
		`+onPath+`command -v gcc-99; linkshim path 'opt/the shims'; hash -r; if command -v gcc-99; then exit 1; fi; gcc --version`)
	box.Run(t, harness.Installed, `linkshim path extra || { ls -A extra; exit 2; }`).Want(t, 2, `has other files in it.*\ngcc-99\n$`)
	box.Run(t, harness.Installed, `mkdir -m 700 closed; linkshim path closed/shims`).Want(t, 0, `closed to other users`)
}

func TestAnotherUserGetsTheShimsOfANamedFolder(t *testing.T) {
	t.Parallel()
	harness.Need(t, "setpriv")
	if os.Geteuid() != 0 {
		harness.Skip(t, "needs root, to become another user")
	}
	box := harness.New(t)
	box.Run(t, harness.Installed, `PATH=$(umask 077; linkshim path shims):$PATH
		setpriv --reuid=65534 --regid=65534 --clear-groups sh -c 'gcc --linkshim-ping'`).Want(t, 0, `^linkshim is here\n$`)
}
