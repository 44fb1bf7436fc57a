package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/activate"
	"github.com/linkshim/linkshim/internal/recipe"
)

// recipeCommand is what make's hook runs. It is here and not in the shims, so that no compile
// pays for loading a shell parser.
func recipeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "recipe SHELL... LINE", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			self, err := os.Executable()
			env := recipe.Environment()
			for _, argv := range recipe.Commands(args, filepath.Join(filepath.Dir(self), activate.NvccShim)) {
				err = execute(argv[0], argv, env)
			}
			return cannotRun(err)
		},
	}
}
