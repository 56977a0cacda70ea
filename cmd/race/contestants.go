package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sqltoai/engine/catalog/catalogtest"
	"sqltoai/engine/trail"
)

// The lanes, which are also the order of a line's figures. Only the heats of rows have a bare call.
const (
	ourLane = iota
	readOnlyPeerLane
	defaultPeerLane
	bareLane
	lanes
)

var laneNames = [lanes]string{"sqltoai", "DBHub, read-only", "DBHub, default", "Bare driver"}

// contestant is an MCP server, set up for one database in a folder of its own.
type contestant struct {
	dialect
	folder  string
	command []string
}

// dialect is how a server is asked for each kind of work.
type dialect interface {
	query(sql string) toolCall
	findColumn(name string) toolCall
	describe(table string) toolCall
	// orders reads the reply to a query.
	orders(data string) ([]order, error)
}

// contestants sets up each lane but the bare one.
func (r *race) contestants(db *database) ([]contestant, error) {
	const peerSource = "[[sources]]\nid = \"race\"\ndsn = %q\n"
	const peerTools = "[[tools]]\nname = \"execute_sql\"\nsource = \"race\"\nreadonly = true\n[[tools]]\nname = \"search_objects\"\nsource = \"race\"\n"
	// The inline size is raised so that a thousand rows come in the reply, as the peer's do, and are not stored.
	const ourLimits = "[databases]\nread_only_anonymized = [%q]\n[results]\nmax_inline_bytes = 1000000\n"
	peer := append(slices.Clip(r.peer), "--transport", "stdio", "--config", "config.toml")
	all := []contestant{
		ourLane:          {dialect: ours{}, command: []string{r.program, "--mcp"}},
		readOnlyPeerLane: {dialect: dbhub{db.peerSchema}, command: peer},
		defaultPeerLane:  {dialect: dbhub{db.peerSchema}, command: peer},
	}
	for lane, config := range []string{
		ourLane:          "version = 1\n" + db.ourSource + fmt.Sprintf(ourLimits, db.name),
		readOnlyPeerLane: fmt.Sprintf(peerSource, db.url) + peerTools,
		defaultPeerLane:  fmt.Sprintf(peerSource, db.url),
	} {
		folder, err := os.MkdirTemp(r.folder, "lane-")
		if err == nil {
			err = writeConfig(folder, config)
		}
		if err != nil {
			return nil, err
		}
		all[lane].folder = folder
	}
	return all, nil
}

// writeConfig backdates the file: one of the last few seconds is read again for each call, in case its rules are being edited.
func writeConfig(folder, config string) error {
	path := filepath.Join(folder, "config.toml")
	return errors.Join(os.WriteFile(path, []byte(config), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
}

// runner is a contestant that has been started.
type runner struct {
	dialect
	*client
}

// withRunners lends the running contestants to work, and then checks that we recorded every message.
func (r *race) withRunners(ctx context.Context, db *database, work func([]runner) error) error {
	all, err := r.contestants(db)
	if err != nil {
		return err
	}
	var runners []runner
	for _, c := range all {
		started, err := launch(ctx, c.folder, c.command)
		if err != nil {
			return err
		}
		defer started.close()
		runners = append(runners, runner{c.dialect, started})
	}
	if err := work(runners); err != nil {
		return err
	}
	records, err := filepath.Glob(filepath.Join(all[ourLane].folder, "log", "mcp", "*", "*"+trail.FileSuffix))
	if sent := runners[ourLane].requests + 1; err == nil && len(records) != sent { // one was a notification
		err = fmt.Errorf("the trail has %d records of %d messages", len(records), sent)
	}
	return err
}

type ours struct{}

func (ours) query(sql string) toolCall {
	return toolCall{"sql_execute_query", map[string]any{"query": sql, "requested_row_limit": mostRows}}
}

func (ours) findColumn(name string) toolCall {
	return toolCall{"sql_search_columns", map[string]any{"search_term": name}}
}

func (ours) describe(table string) toolCall {
	return toolCall{"sql_get_schema", map[string]any{"object_name": table}}
}

func (ours) orders(data string) ([]order, error) {
	var reply struct{ Rows []json.RawMessage }
	err := json.Unmarshal([]byte(data), &reply)
	orders := make([]order, len(reply.Rows))
	for i := 0; err == nil && i < len(orders); i++ {
		fields := orders[i].fields()
		err = json.Unmarshal(reply.Rows[i], &fields)
	}
	return orders, err
}

type dbhub struct{ schema string }

func (dbhub) query(sql string) toolCall { return toolCall{"execute_sql", map[string]any{"sql": sql}} }

func (d dbhub) findColumn(name string) toolCall {
	return d.search("column", "%"+name+"%", "summary", catalogtest.ColumnsPerTable)
}

// describe asks for one hit, so that the peer need not look further.
func (d dbhub) describe(table string) toolCall { return d.search("table", table, "full", 1) }

func (d dbhub) search(kind, pattern, detail string, limit int) toolCall {
	return toolCall{"search_objects", map[string]any{
		"object_type": kind, "pattern": pattern, "schema": d.schema, "detail_level": detail, "limit": limit,
	}}
}

func (dbhub) orders(data string) ([]order, error) {
	var reply struct {
		Data struct{ Statements []struct{ Rows []order } }
	}
	if err := json.Unmarshal([]byte(data), &reply); err != nil || len(reply.Data.Statements) != 1 {
		return nil, fmt.Errorf("not one result: %.200s", data)
	}
	return reply.Data.Statements[0].Rows, nil
}
