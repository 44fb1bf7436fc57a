package loadcheck

import (
	"fmt"
	"strings"

	"github.com/linkshim/linkshim/internal/quote"
	"github.com/linkshim/linkshim/internal/report"
)

func (v *Verdict) Message() string {
	text := report.Prefixed("%s", v.headline()) + report.Advice(v.Findings, false)
	if v.Unmentioned {
		text += "  The command did not mention this file, so it may have failed for another reason.\n"
	}
	if v.IsUnderlinked && !v.Fails() {
		text += "  It uses libraries that it does not name, so those must have been loaded with RTLD_GLOBAL.\n"
	}
	if v.CUDA != "" {
		text += "  It was built with " + v.CUDA + ".\n"
	}
	if len(v.Code) > 0 {
		text += "  It has device code for " + strings.Join(v.Code, ", ") + ".\n"
	}
	hasOldDriver := v.Driver != nil && !v.Driver.IsNewEnough
	for _, g := range v.GPUs {
		switch {
		case !g.Runs:
			text += "  Its kernels do not run on this machine's " + g.Arch + ".\n"
		case hasOldDriver:
			text += "  With a newer driver, its kernels run on this machine's " + g.Arch + ".\n"
		default:
			text += "  Its kernels run on this machine's " + g.Arch + ".\n"
		}
	}
	if hasOldDriver {
		text += "  The driver, " + v.Driver.Version + ", is too old for it.\n"
	} else if v.Driver != nil {
		text += "  The driver, " + v.Driver.Version + ", is new enough.\n"
	}
	return text
}

func (v *Verdict) headline() string {
	name := quote.Words(v.Path)
	switch {
	case v.Defect != "":
		return name + " will not load: " + v.Defect
	case v.Kind == "object":
		return name + " is not linked yet, so there is nothing to load"
	case v.Loads == nil:
		return "cannot tell whether " + name + " loads: " + v.Unknown
	case v.Fails():
		return name + " will not load"
	case len(v.ImportFirst) > 0:
		return fmt.Sprintf("%s will load, if %s is imported first", name, strings.Join(v.ImportFirst, " and "))
	}
	return name + " will load"
}
