package main

import (
	"io"
	"log/slog"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/logs"
	"sqltoai/engine/trail"
)

// app is what a command works with. Opening it reads the configuration and nothing else.
type app struct {
	config *config.Config
	engine *engine.Engine
	trail  *trail.Trail
	logs   *logs.Logs
}

// loader is config.Load, or one that asks for less.
type loader func(config.Options) (*config.Config, error)

// openApp also makes the app's logs the default logger. The caller closes the app.
func openApp(load loader, options config.Options, stderr io.Writer) (*app, error) {
	cfg, err := load(options)
	if err != nil {
		return nil, err
	}
	a := newApp(cfg, stderr)
	a.engine = engine.Open(cfg)
	return a, nil
}

// newApp returns an app without an engine.
func newApp(cfg *config.Config, stderr io.Writer) *app {
	a := &app{config: cfg, trail: trail.Open(cfg.Logging), logs: logs.Open(cfg.Logging, stderr)}
	slog.SetDefault(a.logs.Logger)
	return a
}

func (a *app) close() {
	if a.engine != nil {
		if err := a.engine.Close(); err != nil {
			slog.Warn("closing failed", "error", err)
		}
	}
	a.trail.Close()
	_ = a.logs.Close() // there is nowhere left to report it
}
