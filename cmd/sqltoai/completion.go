package main

import (
	"strings"

	"github.com/spf13/cobra"

	"sqltoai/engine/config"
	"sqltoai/engine/tools"
)

func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// completeTools continues a list with commas.
func completeTools(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return prefixed(typed[:strings.LastIndexByte(typed, ',')+1], append(tools.SetNames(), tools.Names(tools.All())...))
}

func prefixed(prefix string, values []string) ([]cobra.Completion, cobra.ShellCompDirective) {
	completions := make([]cobra.Completion, len(values))
	for i, value := range values {
		completions[i] = prefix + value
	}
	return completions, cobra.ShellCompDirectiveNoFileComp
}

// databaseNames connects to nothing. A configuration that does not load has none.
func databaseNames(options config.Options) []string {
	cfg, err := config.LoadOffline(options)
	if err != nil {
		return nil
	}
	return listedNames(cfg)
}

func listedNames(cfg *config.Config) (names []string) {
	for _, database := range cfg.Databases {
		names = append(names, database.Name)
	}
	return names
}

func completeDatabase(options *config.Options) cobra.CompletionFunc {
	return func(_ *cobra.Command, words []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(words) > 0 {
			return prefixed("", nil)
		}
		return prefixed("", databaseNames(*options))
	}
}

// completeCall completes the words of query, whose flags cobra does not know.
func completeCall(options *config.Options) cobra.CompletionFunc {
	return func(cmd *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		flag, _, attached := strings.Cut(typed, "=")
		if last := len(words) - 1; !attached && last >= 0 && !strings.HasPrefix(typed, "-") {
			flag = words[last]
		} else if !attached {
			flag = ""
		}
		cmd.SetIn(strings.NewReader(""))
		call, _ := parseCall(cmd, words) // what it has read is enough, and it sets the options
		switch {
		case flag == "--config":
			return nil, cobra.ShellCompDirectiveDefault
		case flag == "--tools":
			return completeTools(cmd, words, typed)
		case flag == "--database":
			return prefixed("", databaseNames(*options))
		case call.tool == nil:
			return prefixed("", tools.Names(tools.All()))
		}
		return completeArgument(call, flag)
	}
}

// completeArgument gives the values of flag if that takes one, and else the flags that are left.
func completeArgument(call *toolCall, flag string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var flags []string
	for _, argument := range call.tool.Arguments() {
		if strings.ReplaceAll(strings.TrimPrefix(flag, "--"), "-", "_") == argument.Name && strings.HasPrefix(flag, "--") && argument.Type != "boolean" {
			return prefixed("", argument.Enum)
		}
		if _, given := call.arguments[argument.Name]; !given {
			flags = append(flags, cobra.CompletionWithDesc("--"+argument.Name, argument.Help))
		}
	}
	return prefixed("", flags)
}
