package process

import (
	"strings"
	"testing"

	"github.com/linkshim/linkshim/test/harness"
)

// route is one way for a command to reach its tool. A shim becomes a host compile, and stays to
// supervise the others.
type route struct {
	name string
	mode harness.Mode
	// shim goes in front of the command when nothing is activated.
	shim, tool, args string
}

const linkArgs = `main.o runtime.o -L"$CUDA/lib64" -lcudart -o app`

var routes = []route{
	{"plain", harness.Plain, "", "gcc", linkArgs},
	{"compile", harness.Activated, "", "gcc", `-c main.c`},
	{"link", harness.Activated, "", "gcc", linkArgs},
	{"link-without-cuda", harness.Activated, "", "gcc", `-shared main.o -o app`},
	{"ld", harness.Activated, "", "ld", `-shared ` + linkArgs},
	{"nvcc-compile", harness.Activated, "", "nvcc", `-c main.c`},
	{"nvcc-link", harness.Activated, "", "nvcc", linkArgs},
	{"compile-with-cuda", harness.Activated, "", "gcc", `-I"$CUDA/include" -c main.c`},
	{"compile-on-path", harness.OnPath, "", "gcc", `-c main.c`},
	{"link-on-path", harness.OnPath, "", "gcc", linkArgs},
	{"ld-shim", harness.Installed, "ld-shim", "gcc", linkArgs},
	{"nvcc-shim", harness.Installed, "nvcc-shim", "nvcc", `-c main.c`},
}

// spyScript stands in for the tool in the first run that has the marker -Lspy. Whatever else linkshim
// asks of the tool goes to the real one.
const spyScript = `
if [[ " $* " != *" -Lspy "* || -e spied ]]; then exec REAL "$@"; fi
: >spied
`

// spy is a sandbox in which a route's tool is a script.
type spy struct {
	route
	*harness.Sandbox
}

// command returns the route's command line.
func (s spy) command() string {
	return s.shim + " " + s.tool + " " + s.words()
}

func (s spy) words() string {
	return "-Lspy " + s.args
}

// onEveryRoute runs a test once for each route, with a tool that does what behaviour says.
func onEveryRoute(t *testing.T, behaviour string, test func(*testing.T, spy)) {
	t.Helper()
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			box := harness.NewWithRuntimeUser(t)
			tool := strings.TrimSpace(box.MustRun(t, harness.Plain, `printf %q "$(command -v "$1")"`, r.tool).Output)
			box.FakeTool(t, r.tool, strings.Replace(spyScript, "REAL", tool, 1)+behaviour)
			test(t, spy{r, box})
		})
	}
}
