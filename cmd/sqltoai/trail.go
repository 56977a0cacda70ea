package main

import (
	"errors"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/trail"
	"sqltoai/tui"
)

func newTrailCommand(options *config.Options) *cobra.Command {
	var report bool
	var from, to string
	command := &cobra.Command{
		Use:   "trail [PATH]",
		Short: "See what assistants asked and were shown",
		Long: "See what assistants asked and were shown, or print a report of it.\n\n" +
			"PATH is a folder of days, one day or one file, written by sqltoai or by SqlToAi. Without it, the configured trail opens.\n" +
			"Outside a terminal, the report is printed.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fault.New(fault.BadArgument, "Name one folder or file, as in: sqltoai trail log/mcp")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			period, err := trail.ParsePeriod(from, to)
			if err != nil {
				return err
			}
			path := ""
			if len(args) == 1 {
				path = args[0]
			}
			if report || !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.OutOrStdout()) {
				return printTrailReport(cmd, *options, path, period)
			}
			return openTerminalUI(cmd, loadForTrail, *options, tui.AtTrail(path, period))
		},
	}
	command.Flags().BoolVar(&report, "report", false, "print the calls, the refusals, and the columns seen in clear and masked, as Markdown")
	command.Flags().StringVar(&from, "from", "", "start at this `date` or time in UTC, such as 2026-03-01")
	command.Flags().StringVar(&to, "to", "", "end with this `date` or time, which is included")
	return command
}

func printTrailReport(cmd *cobra.Command, options config.Options, path string, period trail.Period) error {
	named, note := path != "", ""
	if !named {
		cfg, err := config.LoadOffline(options)
		if err != nil {
			return err
		}
		if path = trail.Folder(cfg.Logging); !cfg.Logging.Trail.Enabled {
			note = "\nThe trail is turned off, so calls are not being recorded.\n"
		}
	}
	summary, err := trail.Summarize(cmd.Context(), path, period)
	if err != nil && (named || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), summary.Markdown(period.String())+note)
	return err
}

// loadForTrail needs no password. Without one it lists no database, so that no pane can try to log in.
func loadForTrail(options config.Options) (*config.Config, error) {
	cfg, err := config.LoadOffline(options)
	if err == nil && cfg.Unconnectable != nil {
		cfg.Databases = nil
	}
	return cfg, err
}
