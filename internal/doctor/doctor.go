// Package doctor checks a machine's set-up, and a project's.
package doctor

import (
	"fmt"
	"os"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/diagnose"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/settings"
)

// Check is one thing that was looked at. It is a problem if it has a cure.
type Check struct {
	Topic  string `json:"topic"`
	Detail string `json:"detail"`
	Fix    string `json:"cure,omitempty"` // a shell command, where one will do
}

type doctor struct {
	env         process.Environment // without the shims
	isActivated bool
	build       *diagnose.Build
	checks      []Check
}

func (d *doctor) ok(topic, format string, args ...any) { d.problem(topic, "", format, args...) }

func (d *doctor) problem(topic, cure, format string, args ...any) {
	d.checks = append(d.checks, Check{topic, fmt.Sprintf(format, args...), cure})
}

// Examine checks this environment, and a project's folder or a CMake build folder if one is given.
func Examine(env process.Environment, dir string) ([]Check, error) {
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("%s is not a folder", quote.Words(dir))
	}
	d := &doctor{env: activate.WithoutShimPaths(env), build: diagnose.New(nil, env), isActivated: activate.ActiveHook(env) != ""}
	defer d.build.Close()
	chosen, invalid := settings.Load(env.Get)
	for _, setting := range invalid {
		d.problem("settings", "unset "+setting.Variable, "%v", setting)
	}
	torch := d.torch()
	d.toolkits(torch)
	d.driver()
	for _, f := range d.build.CheckSetup(dir, torch) {
		d.problem("build", f.Fix, "%s", f.Why)
	}
	d.kernel(torch, chosen)
	d.hook(env)
	d.searchOrder(env.Get("PATH"))
	d.ccache()
	if dir != "" {
		d.buildFolder(dir)
	}
	return d.checks, nil
}
