package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"sqltoai/engine/config"
	"sqltoai/mcpserver"
)

func newServerCommand(options *config.Options) *cobra.Command {
	return &cobra.Command{
		Use:   "server",
		Short: "Serve MCP on standard input and output (the same as --mcp)",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return serve(cmd, *options) },
	}
}

func serve(cmd *cobra.Command, options config.Options) error {
	out := claimStdout(cmd)
	a, problem := openApp(config.Load, options, cmd.ErrOrStderr())
	if problem != nil {
		defaults, err := config.Locate(options)
		if err != nil { // there is no place for the trail
			defaults = config.Default("")
			defaults.Logging = config.Logging{}
		}
		a = newApp(defaults, cmd.ErrOrStderr())
		slog.Error("serving without a configuration", "error", problem)
		fmt.Fprintln(cmd.ErrOrStderr(), problem)
	}
	defer a.close()
	if isTerminal(cmd.InOrStdin()) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Serving MCP: an AI client is meant to start this command. Ctrl+C ends it.")
	}
	server := mcpserver.New(mcpserver.Options{
		Config: a.config, Engine: a.engine, Problem: problem, Trail: a.trail, Version: programVersion(),
	})
	return server.Serve(cmd.Context(), cmd.InOrStdin(), out)
}
