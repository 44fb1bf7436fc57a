// Package rewrite holds linkshim's rules and applies them to a command.
//
// A rule is a value: a name, its documentation, and one function that returns findings. The
// package starts no process and writes nothing. Questions to tools, and work that a repair
// needs first, go through a Host.
package rewrite

import (
	"fmt"
	"slices"

	"github.com/linkshim/linkshim/command"
)

// Look is a moment at which rules see a command.
type Look uint8

// The looks. A rule may take several.
const (
	BeforeRun    Look = 1 << iota // must be cheap for a healthy command
	AfterFailure                  // may read every input
	AfterSuccess                  // must be cheap for a healthy command
)

// Rule finds one kind of fault.
type Rule struct {
	Name     string   `json:"name"`
	Summary  string   `json:"summary"`
	Symptoms []string `json:"symptoms"`       // what the tools print
	Cost     string   `json:"cost,omitempty"` // if set, the repair is made only when it is allowed
	CMake    string   `json:"cmake"`          // the permanent fix
	Make     string   `json:"make"`

	looks Look
	scope scope
	once  bool // its evidence is a message, or its edit cannot be seen in the command, so it repairs only once
	check func(*pass) []Finding
}

// scope is the commands that a rule is for.
type scope uint8

const (
	anyLink   scope = iota // a link by any tool, whether or not it is known to hold CUDA
	cudaLink               // a link whose linker failed, or succeeded, and that holds CUDA
	nvccStep               // anything that nvcc does
	nvccLinks              // nvcc's links and device links
)

// Finding is a fault, and either the edits that repair it or advice.
type Finding struct {
	Rule string `json:"rule"`
	Why  string `json:"why"`           // the file at fault and the cause, in one sentence
	Fix  string `json:"fix,omitempty"` // what the user can do, if linkshim does not
	// Caveat is what the user must still know after the repair.
	Caveat string `json:"caveat,omitempty"`
	// Suspect marks a note on a result that may well work.
	Suspect bool `json:"suspect,omitempty"`

	// Removed and Added are the edits as spelled for the command: made, or offered with Fix.
	Removed [][]string `json:"removed,omitempty"`
	Added   [][]string `json:"added,omitempty"`
	// Steps are shell commands that do the work that the repair needed first.
	Steps []string `json:"steps,omitempty"`

	edits  []command.Edit
	work   []Work
	leaves fact
	free   bool // this use of a costly rule costs nothing
}

// fact is something about the original command that a repair has taken out of sight, and that
// later rules must still know.
type fact uint8

const (
	wasStatic          fact = 1 << iota // the user wants archives, and has accepted a fixed address
	droppedPlaceholder                  // it stood for some CUDA library, so all CUDA symbols are owed
	droppedLibrary                      // a retired one; the symbols that it had are still owed
	translatedFlags                     // the linker options were written for gcc, which keeps their order
	deviceLinked                        // the output is to be complete in itself
)

// rules lists the rules in the order that they are tried. A rule sees the command as the rules
// before it left it, so those that make inputs readable come first.
var rules = [...]*Rule{
	&gccFlags, &commaSplit, &versionedLibrary, &sourceLanguage, &nvccGroup, &nvccBrackets, &nvccInput,
	&hostCompiler, &retiredArch, &archTooNew,
	&emptyArchive, &unreadableArchive, &foreignDeviceRuntime, &newerObjects, &deviceFunction,
	&staticCUDA, &retiredLibrary, &libraryPath, &wrongProcessor,
	&hostLTO, &notPIC, &noPIE,
	&hiddenArchive, &deviceLinkOverlap, &deviceLink, &sharedDeviceLink, &deviceRuntime,
	&shadowedLibrary, &hiddenRuntime, &libraryOrder, &missingLibrary, &missingRuntime, &rpathLink,
	&unloadableProgram, &largeDeviceCode,
	&cudaMajor, &oldSysroot, &stringABI, &templateKernel, &stubRunPath, &siteFlags,
}

// Rules returns every rule, in the order that they are tried.
func Rules() []*Rule { return slices.Clone(rules[:]) }

// Lookup returns the rule with that name, or nil.
func Lookup(name string) *Rule {
	if i := slices.IndexFunc(rules[:], func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return rules[i]
	}
	return nil
}

func one(f Finding) []Finding { return []Finding{f} }

func repair(why string, edits ...command.Edit) Finding { return Finding{Why: why, edits: edits} }

// merged makes one repair of several of a kind, so that any number of them takes one step.
func merged(repairs []Finding) []Finding {
	if len(repairs) < 2 {
		return repairs
	}
	all := repairs[0]
	for _, f := range repairs[1:] {
		all.edits, all.work = append(all.edits, f.edits...), append(all.work, f.work...)
	}
	all.Why += fmt.Sprintf(" (and %d more like it)", len(repairs)-1)
	return one(all)
}
