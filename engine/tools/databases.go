package tools

import (
	"context"
	"fmt"
	"strings"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/result"
)

func listDatabasesTool() *Tool {
	return define(Spec{
		Name: "sql_list_databases", Set: SchemaSet,
		Description: "List the databases that may be used, and their access levels.",
	}, func(_ context.Context, e *engine.Engine, _ struct{}) (Reply, error) {
		return databasesNamed(e.Config(), ""), nil
	})
}

func searchDatabasesTool() *Tool {
	type arguments struct {
		SearchTerm string `json:"search_term" required:"true" help:"Part of a name."`
	}
	return define(Spec{
		Name: "sql_search_databases", Set: SchemaSet,
		Description: "Find databases by name.",
	}, func(_ context.Context, e *engine.Engine, args arguments) (Reply, error) {
		return databasesNamed(e.Config(), strings.TrimSpace(args.SearchTerm)), nil
	})
}

// DemoNotice is how every face says that the demo is open.
func DemoNotice(cfg *config.Config) string {
	return fmt.Sprintf("This is the demo: %s is an invented ERP. For your own databases, `sqltoai init` writes %s.", config.DemoDatabase, cfg.Path)
}

// databasesNamed answers from the configuration alone, so it works while the server is down.
func databasesNamed(cfg *config.Config, part string) Reply {
	var reply Reply
	names, byLevel := []string{}, map[config.Level][]string{}
	for _, database := range cfg.Databases {
		if strings.Contains(strings.ToLower(database.Name), strings.ToLower(part)) {
			names = append(names, database.Name)
			byLevel[database.Level] = append(byLevel[database.Level], database.Name)
		}
	}
	if cfg.Demo {
		reply.Notices = append(reply.Notices, DemoNotice(cfg))
	}
	for level := config.SchemaOnly; level <= config.ReadWrite; level++ {
		if len(byLevel[level]) > 0 {
			reply.Notices = append(reply.Notices, fmt.Sprintf("%s: %s", level, strings.Join(byLevel[level], ", ")))
		}
	}
	if len(cfg.Databases) == 0 {
		reply.Notices = append(reply.Notices, fmt.Sprintf("No database is allowed yet. The owner lists them under [databases] in %s.", cfg.Path))
	}
	reply.Data = strings.TrimSpace(result.Marshal(names))
	return reply
}
