package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/report"
	"github.com/linkshim/linkshim/internal/toolchain"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                   "run -- COMMAND...",
		Short:                 "Run one command with the shims",
		Example:               "  linkshim run -- make -j8\n  linkshim run -- cmake -B build",
		Args:                  needsCommand,
		DisableFlagsInUseLine: true,
		RunE: func(_ *cobra.Command, args []string) error {
			env := process.OwnEnvironment()
			folder, err := activate.Prepare(env)
			if err != nil {
				fmt.Fprint(os.Stderr, report.Line("running without the shims: %v", err))
				return cannotRun(execute(args[0], args, env))
			}
			program := args[0]
			// A tool that is named by its path would pass the shims by.
			if shim := folder.ShimFor(program); shim != "" {
				program, args = shim, append([]string{activate.NvccShim}, args...)
			}
			return cannotRun(execute(program, args, folder.Activated(env)))
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// execute replaces this process by a program, found as a shell finds it. It returns only if that fails.
func execute(program string, argv []string, env process.Environment) error {
	if !strings.Contains(program, "/") {
		found := toolchain.OnPath(program, activate.SearchPath(env))
		if len(found) == 0 {
			return &activate.NotFoundError{Name: program, Searched: "PATH: " + activate.SearchPath(env)}
		}
		program = found[0]
	}
	return process.Spec{Path: program, Argv: argv, Env: env}.Exec()
}

func cannotRun(err error) error {
	fmt.Fprint(os.Stderr, report.Line("%v", err))
	return exitStatus(process.StatusOf(err))
}

var shells = []string{"bash", "zsh", "fish", "sh"}

func envCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Print the commands that turn the shims on, or off, in this shell",
		Example: `  eval "$(linkshim env)"                bash and zsh
  eval "$(linkshim env --off)"          turn them off again
  linkshim env --shell fish | source`,
		Args: cobra.NoArgs,
	}
	shell := cmd.Flags().String("shell", "bash", "the shell to write for: "+strings.Join(shells, ", "))
	off := cmd.Flags().Bool("off", false, "turn the shims off")
	_ = cmd.RegisterFlagCompletionFunc("shell", cobra.FixedCompletions(shells, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(*cobra.Command, []string) error {
		name := strings.ToLower(filepath.Base(*shell))
		if !slices.Contains(shells, name) {
			return fmt.Errorf("--shell %s is not one of %s", report.Quote(*shell), strings.Join(shells, ", "))
		}
		before := process.OwnEnvironment()
		after := activate.Deactivated(before)
		if !*off {
			folder, err := activate.Prepare(before)
			if err != nil {
				return err
			}
			after = folder.Activated(before)
		}
		for _, variable := range activate.Variables() {
			_, wasSet := before.Lookup(variable)
			if value, set := after.Lookup(variable); set || wasSet {
				fmt.Println(assignment(name == "fish", variable, value, set))
			}
		}
		return nil
	}
	return cmd
}

// assignment uses single quotes: the one form that every shell reads alike, whatever the bytes.
func assignment(fish bool, variable, value string, set bool) string {
	switch {
	case fish && set:
		return "set -gx " + variable + " '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "';"
	case fish:
		return "set -e " + variable + ";"
	case set:
		return "export " + variable + "='" + strings.ReplaceAll(value, "'", `'\''`) + "';"
	}
	return "unset " + variable + ";"
}

func pathCommand() *cobra.Command {
	return printing("path", "Print the folder of shims", `  export PATH="$(linkshim path):$PATH"`, (*activate.Folder).Bin)
}

func cmakeCommand() *cobra.Command {
	return printing("cmake", "Print the CMake file that puts the shims in front of every link",
		`  cmake -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="$(linkshim cmake)"`, (*activate.Folder).Hook)
}

func printing(name, short, example string, path func(*activate.Folder) string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			folder, err := activate.Prepare(process.OwnEnvironment())
			if err == nil {
				fmt.Println(path(folder))
			}
			return err
		},
	}
}
