// Package doctor checks a machine's set-up, and a CMake folder's.
package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/evidence"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/settings"
	"github.com/linkshim/linkshim/internal/work"
)

// Check is one thing that was looked at. It is a problem if it has a cure.
type Check struct {
	Topic  string `json:"topic"`
	Detail string `json:"detail"`
	Cure   string `json:"cure,omitempty"` // a shell command
}

type doctor struct {
	env     process.Environment // without the shims
	machine *evidence.Machine
	checks  []Check
}

func (d *doctor) tell(topic, format string, args ...any) { d.problem(topic, "", format, args...) }

func (d *doctor) problem(topic, cure, format string, args ...any) {
	d.checks = append(d.checks, Check{topic, fmt.Sprintf(format, args...), cure})
}

// Examine checks this environment, and the CMake folder if one is given.
func Examine(env process.Environment, buildDir string) ([]Check, error) {
	d := &doctor{env: activate.ForTool(env)}
	chosen, complaints := settings.Load(env.Get)
	for _, complaint := range complaints {
		d.problem("settings", "unset "+complaint.Variable, "%s", complaint.Text())
	}
	shop := work.NewShop("", d.env, &process.Supervisor{LeaveSignals: true})
	d.machine = evidence.NewMachine(shop, d.env.Get, evidence.Settings{Toolkit: chosen.Toolkit})
	toolkits := d.toolkits(chosen.Toolkit)
	d.driver(toolkits)
	d.hostCompilers(toolkits)
	d.linker()
	d.hook(env)
	d.searchOrder(env.Get("PATH"))
	d.ccache()
	if buildDir != "" {
		if err := d.buildFolder(buildDir, activate.ActiveHook(env) != ""); err != nil {
			return nil, err
		}
	}
	return d.checks, nil
}

// ask returns the first line that a tool prints, or "".
func (d *doctor) ask(name string, args ...string) string {
	tool, err := activate.Locate(name, activate.SearchPath(d.env), nil)
	if err != nil {
		return ""
	}
	return firstLine(tool.Path, d.env, args...)
}

func firstLine(program string, env process.Environment, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = env
	output, _ := cmd.Output()
	line, _, _ := strings.Cut(string(output), "\n")
	return strings.TrimSpace(line)
}
