package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linkshim/linkshim/internal/settings"
	"github.com/linkshim/linkshim/rewrite"
)

func rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rules [NAME]",
		Short:   "List the rules, or describe one",
		Example: "  linkshim rules\n  linkshim rules static-cuda",
		Args:    cobra.MaximumNArgs(1),
	}
	for _, rule := range rewrite.Rules() {
		cmd.ValidArgs = append(cmd.ValidArgs, rule.Name)
	}
	asJSON := jsonFlag(cmd)
	asMarkdown := cmd.Flags().Bool("markdown", false, "print the rule reference of the manual")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rules := sortedRules()
		if len(args) == 1 {
			rule, err := settings.Rule(args[0])
			if err != nil {
				return err
			}
			rules = []rewrite.Rule{rule}
		}
		switch {
		case *asJSON:
			return printJSON(rules)
		case *asMarkdown:
			fmt.Print(reference(rules))
		case len(args) == 1:
			fmt.Printf("%s\n\n%s", rules[0].Name, describe(rules[0], func(text string) string { return text }))
		default:
			for _, rule := range rules {
				sentence, _, _ := strings.Cut(rule.Summary, ". ")
				fmt.Printf("%-23s %s\n", rule.Name, strings.TrimSuffix(sentence, "."))
			}
		}
		return nil
	}
	return cmd
}

func sortedRules() []rewrite.Rule {
	return slices.SortedFunc(slices.Values(rewrite.Rules()), func(a, b rewrite.Rule) int { return strings.Compare(a.Name, b.Name) })
}

// describe lays a rule out so that it reads both in a terminal and, escaped, as Markdown.
func describe(rule rewrite.Rule, escape func(string) string) string {
	text := escape(rule.Summary) + "\n\n"
	if len(rule.Symptoms) > 0 {
		text += "    " + strings.Join(rule.Symptoms, "\n    ") + "\n\n"
	}
	if rule.Cost != "" {
		text += escape("- The repair needs LINKSHIM_ALLOW="+rule.Name+" where it has this price: "+rule.Cost) + ".\n"
	}
	return text + "- Fix: " + escape(rule.Fix) + "\n"
}

func reference(rules []rewrite.Rule) string {
	page := "# Rules\n\n" +
		"Each entry gives what the rule does, the errors that it answers, and the permanent fix. " +
		"`LINKSHIM_SKIP` turns rules off by name. `make docs` writes this page from the rules themselves.\n"
	escape := strings.NewReplacer(`\`, `\\`, "<", `\<`, "$", `\$`, "*", `\*`).Replace
	for _, rule := range rules {
		page += "\n## " + rule.Name + "\n\n" + describe(rule, escape)
	}
	return page
}
