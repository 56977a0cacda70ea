// Race times the built sqltoai, with masking and the trail on, beside DBHub and beside a bare driver call.
// docs/performance.md says how to run it and how it keeps the race fair.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
)

// race holds what every heat needs.
type race struct {
	program string   // the built sqltoai
	peer    []string // the command that starts DBHub
	server  string   // a connection string; empty leaves out the heats over TDS
	rounds  int
	only    string
	tools   bool
	folder  string
}

func main() {
	var r race
	peer := flag.String("peer", os.Getenv("SQLTOAI_RACE_PEER"), "the `command` that starts DBHub, split at spaces (or SQLTOAI_RACE_PEER)")
	flag.StringVar(&r.program, "program", "", "the sqltoai `binary` to time (default: build ./cmd/sqltoai)")
	flag.IntVar(&r.rounds, "rounds", 300, "timed calls of each kind; a tenth as many of the slow kinds")
	flag.StringVar(&r.only, "only", "", "run one `heat`: start, tds, sqlite or schema")
	flag.BoolVar(&r.tools, "tools", false, "time each of our tools instead, which needs no peer")
	flag.Parse()
	r.peer, r.server = anchored(strings.Fields(*peer)), os.Getenv("SQLTOAI_TEST_SERVER")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "race:", err)
		os.Exit(1)
	}
}

// anchored makes the relative paths in a command absolute, since each contestant runs in a folder of its own.
func anchored(command []string) []string {
	for i, word := range command {
		if _, err := os.Stat(word); err == nil && filepath.Base(word) != word {
			command[i], _ = filepath.Abs(word)
		}
	}
	return command
}

func (r *race) run(ctx context.Context) (err error) {
	if len(r.peer) == 0 && !r.tools || r.rounds < 10 {
		return errors.New(`give -peer, such as "node ../peer/node_modules/@bytebase/dbhub/dist/index.js", and at least 10 rounds`)
	}
	if r.folder, err = os.MkdirTemp("", "sqltoai-race-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.folder)
	if err := r.findProgram(ctx); err != nil {
		return err
	}
	if r.tools {
		return r.timeTools(ctx)
	}
	var lines []line
	for _, heat := range []struct {
		name string
		run  func(context.Context) ([]line, error)
	}{{"start", r.startHeat}, {"tds", r.serverHeat}, {"sqlite", r.fileHeat}, {"schema", r.schemaHeat}} {
		if r.only != "" && r.only != heat.name {
			continue
		}
		fmt.Fprintln(os.Stderr, "running", heat.name)
		more, err := heat.run(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", heat.name, err)
		}
		lines = append(lines, more...)
	}
	if len(lines) == 0 {
		return fmt.Errorf("nothing ran under -only %q", r.only)
	}
	fmt.Print(table(lines))
	return nil
}

// findProgram builds sqltoai as a release does, unless one was named.
func (r *race) findProgram(ctx context.Context) (err error) {
	if r.program != "" {
		r.program, err = filepath.Abs(r.program)
		return err
	}
	r.program = filepath.Join(r.folder, "sqltoai.exe")
	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", r.program, "sqltoai/cmd/sqltoai")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}
