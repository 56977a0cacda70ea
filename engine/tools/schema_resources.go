package tools

import (
	"context"
	"strings"

	"sqltoai/engine"
	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
)

// Resources returns the resources. Each holds metadata only, and is the first page of a tool's reply.
func Resources() []Resource {
	return []Resource{
		firstPage("db://{database}/schemas", "schemas", "A database's schemas, with object counts.", "sql_list_schemas",
			func(ctx context.Context, e *engine.Engine, v map[string]string) (Reply, error) {
				return schemasReply(ctx, e, v["database"], Paged{})
			}),
		firstPage("db://{database}/schema/{schema}", "schema", "The objects of one schema.", "",
			func(ctx context.Context, e *engine.Engine, v map[string]string) (Reply, error) {
				listing, err := e.Objects(ctx, v["database"], engine.Selection{Schemas: []string{catalog.Quote(v["schema"])}})
				if err != nil {
					return Reply{}, err
				}
				return listingReply(ctx, listing, Paged{}, 0)
			}),
		objectResource("table", "table", "A table's columns, keys, indexes and constraints.", func(o *catalog.Object) bool { return o.Kind == catalog.Table }),
		objectResource("view", "view", "A view's columns and text.", func(o *catalog.Object) bool { return o.Kind == catalog.View }),
		objectResource("routine", "name", "A procedure's or function's parameters and text.", (*catalog.Object).IsRoutine),
	}
}

func objectResource(kind, variable, description string, isOfKind func(*catalog.Object) bool) Resource {
	return firstPage("db://{database}/"+kind+"/{schema}.{"+variable+"}", kind, description, `sql_get_schema with detail_level "full"`,
		func(ctx context.Context, e *engine.Engine, v map[string]string) (Reply, error) {
			details, err := e.Describe(ctx, v["database"], v["schema"]+"."+v[variable])
			switch {
			case err != nil:
				return Reply{}, err
			case !isOfKind(details.Object):
				return Reply{}, fault.New(fault.NotFound, "%s is of the kind %s, and this address is for a %s.", details.FullName(), details.Kind, kind)
			}
			return detailsReply(ctx, details, "full", true, Paged{})
		})
}

// firstPage declares a resource. An address has no cursor, so a long one points to the tool that goes on from its end.
func firstPage(template, name, description, tool string, read func(context.Context, *engine.Engine, map[string]string) (Reply, error)) Resource {
	return Resource{URITemplate: template, Name: name, Description: description,
		Read: func(ctx context.Context, e *engine.Engine, variables map[string]string) (Reply, error) {
			reply, err := read(ctx, e, variables)
			for i, notice := range reply.Notices {
				before, cursor, more := strings.Cut(notice, repeatTheCall)
				switch {
				case more && tool == "":
					reply.Notices[i] = before + "use sql_list_tables or sql_search_objects."
				case more:
					reply.Notices[i] = before + "call " + tool + " and" + cursor
				}
			}
			return reply, err
		}}
}
