package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/process"
	"github.com/linkshim/linkshim/internal/quote"
)

var shells = []string{"bash", "zsh", "fish", "sh"}

func envCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Print the commands that turn linkshim on, or off, in this shell",
		Example: `  eval "$(linkshim env)"                bash and zsh
  eval "$(linkshim env --off)"          turn it off again
  linkshim env --shell fish | source`,
		Args: cobra.NoArgs,
	}
	shell := cmd.Flags().String("shell", "bash", "the shell to write for: "+strings.Join(shells, ", "))
	off := cmd.Flags().Bool("off", false, "turn linkshim off")
	_ = cmd.RegisterFlagCompletionFunc("shell", cobra.FixedCompletions(shells, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		name := strings.ToLower(filepath.Base(*shell))
		if !slices.Contains(shells, name) {
			return fmt.Errorf("--shell %s is not one of %s", quote.Words(*shell), strings.Join(shells, ", "))
		}
		before := process.OwnEnvironment()
		after := activate.Deactivated(before)
		if !*off {
			after, err = activate.Activated(before)
		}
		if err != nil {
			return err
		}
		value, isSet := after.Lookup(activate.PreloadVariable)
		fmt.Println(assignment(name == "fish", activate.PreloadVariable, value, isSet))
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
	return printing("path", "Print a folder of shims to put on PATH", `  export PATH="$(linkshim path):$PATH"`,
		func() (string, error) { return activate.ShimFolder(process.OwnEnvironment()) })
}

func cmakeCommand() *cobra.Command {
	return printing("cmake", "Print the CMake file that puts the shim in front of every link",
		`  cmake -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="$(linkshim cmake)"`, activate.CMakeHook)
}

func printing(name, short, example string, makePath func() (string, error)) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			path, err := makePath()
			if err == nil {
				fmt.Println(path)
			}
			return err
		},
	}
}
