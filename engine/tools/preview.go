package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sqltoai/engine"
	"sqltoai/engine/fault"
	"sqltoai/engine/result"
	"sqltoai/engine/value"
)

type filterArgument struct {
	Column string          `json:"column" required:"true"`
	Op     string          `json:"op" required:"true" help:"As in SQL: =, <>, <, LIKE, IN, BETWEEN, IS NULL..."`
	Value  json.RawMessage `json:"value" help:"A JSON array for IN and BETWEEN."`
	Masked *bool           `json:"masked" help:"Whether the value is a pseudonym."`
}

type orderArgument struct {
	Column    string `json:"column" required:"true"`
	Direction string `json:"direction" enum:"asc,desc"`
}

func previewDataTool() *Tool {
	type arguments struct {
		InDatabase
		ObjectName string           `json:"object_name" required:"true"`
		Columns    []string         `json:"columns"`
		Filters    []filterArgument `json:"filters"`
		OrderBy    []orderArgument  `json:"order_by"`
		Limit      int              `json:"limit" min:"1"`
	}
	return define(Spec{
		Name: "sql_preview_data", Set: QuerySet,
		Description: "Read rows of a table or view without writing SQL.",
	}, func(ctx context.Context, e *engine.Engine, args arguments) (Reply, error) {
		cfg := e.Config()
		preview := engine.Preview{Database: args.Database, Object: args.ObjectName, Columns: args.Columns, Limit: rowLimit(cfg, args.Limit)}
		if slices.Equal(preview.Columns, []string{"*"}) {
			preview.Columns = nil
		}
		for _, argument := range args.Filters {
			filter, err := argument.filter()
			if err != nil {
				return Reply{}, err
			}
			preview.Filters = append(preview.Filters, filter)
		}
		for _, order := range args.OrderBy {
			preview.OrderBy = append(preview.OrderBy, engine.Order{Column: order.Column, Descending: order.Direction == "desc"})
		}
		request, err := e.PreviewRequest(ctx, preview)
		if err != nil {
			return Reply{}, err
		}
		more := fmt.Sprintf("Add a filter; limit may be up to %d.", cfg.Query.MaxRowLimit)
		return rowsCall{request: request, format: InFormat{}.format(cfg), limit: preview.Limit, more: more}.reply(ctx, e)
	})
}

func (a filterArgument) filter() (engine.Filter, error) {
	filter := engine.Filter{Column: a.Column, Op: strings.ToUpper(strings.TrimSpace(a.Op)), Masked: a.Masked}
	raw := bytes.TrimSpace(a.Value)
	text, quoted := unquote(raw)
	switch {
	case len(raw) == 0, text == "" && strings.HasSuffix(filter.Op, "NULL"):
		return filter, nil
	case text == "null" && !quoted: // "= NULL" would find nothing
		switch filter.Op {
		case "=", "IS":
			filter.Op = "IS NULL"
		case "<>", "!=", "IS NOT":
			filter.Op = "IS NOT NULL"
		}
		return filter, nil
	}
	items := []json.RawMessage{raw}
	if takesList := strings.HasSuffix(filter.Op, "IN") || strings.HasSuffix(filter.Op, "BETWEEN"); takesList && (quoted || opens(text, '[')) {
		// "1,2" could be one value or two, so a string has to spell an array.
		if items = nil; json.Unmarshal([]byte(text), &items) != nil && strings.Contains(text, ",") {
			return filter, fault.New(fault.BadArgument, `The filter on %.128q needs a JSON array as its value, such as [1, 2] or ["a", "b"].`, a.Column)
		} else if items == nil {
			items = []json.RawMessage{raw}
		}
	}
	for _, item := range items {
		text, quoted := unquote(item)
		if !quoted && (text == "null" || opens(text, '[') || opens(text, '{')) {
			return filter, fault.New(fault.BadArgument, "The filter on %.128q takes strings, numbers, true or false, and a list of them only for IN and BETWEEN.", a.Column)
		}
		filter.Values = append(filter.Values, text)
	}
	return filter, nil
}

func profileColumnTool() *Tool {
	const defaultTopValues = 10
	type arguments struct {
		InDatabase
		ObjectName string `json:"object_name" required:"true"`
		Column     string `json:"column" required:"true"`
		TopValues  *int   `json:"top_values" min:"0" max:"1000"`
	}
	return define(Spec{
		Name: "sql_profile_column", Set: QuerySet,
		Description: "Count a column's NULLs and distinct values, and give its range and most frequent values.",
	}, func(ctx context.Context, e *engine.Engine, args arguments) (Reply, error) {
		top := defaultTopValues
		if args.TopValues != nil {
			top = *args.TopValues
		}
		profile, err := e.ProfileColumn(ctx, args.Database, args.ObjectName, args.Column, min(top, e.Config().Query.MaxRowLimit))
		if err != nil {
			return Reply{}, err
		}
		const cutNotice = "Fewer top_values are shown than asked for, to fit the reply."
		reply, text := reportReply(profile.Report), profileText(profile)
		for room := reply.room(ctx, len(cutNotice)+1); ; text.TopValues = text.TopValues[:len(text.TopValues)*3/4] {
			if reply.Data = result.Marshal(text); room == 0 || len(reply.Data) <= room || len(text.TopValues) == 0 {
				break
			}
		}
		if len(text.TopValues) < len(profile.Top) {
			reply.Notices = append(reply.Notices, cutNotice)
		}
		return reply, nil
	})
}

type columnFigures struct {
	Object        string          `json:"object"`
	Column        string          `json:"column"`
	Type          string          `json:"type"`
	Masked        bool            `json:"masked"`
	Sampled       bool            `json:"sampled"`
	RowCount      int64           `json:"row_count"`
	NullCount     int64           `json:"null_count"`
	DistinctCount *int64          `json:"distinct_count,omitempty"`
	Min           json.RawMessage `json:"min,omitempty"`
	Max           json.RawMessage `json:"max,omitempty"`
	TopValues     []valueCount    `json:"top_values"`
}

type valueCount struct {
	Value json.RawMessage `json:"value"`
	Count int64           `json:"count"`
}

func profileText(p *engine.ColumnProfile) columnFigures {
	short := func(cell value.Value) json.RawMessage { return result.AppendJSON(nil, result.Shorten(cell)) }
	figures := columnFigures{
		Object: p.Object.FullName(), Column: p.Column.Name, Type: p.Column.Type.String(), Masked: p.Pseudonyms, Sampled: p.Sampled,
		RowCount: p.Rows, NullCount: p.Nulls, TopValues: []valueCount{},
	}
	if p.Distinct >= 0 {
		figures.DistinctCount = &p.Distinct
	}
	if !p.Min.IsNull() {
		figures.Min, figures.Max = short(p.Min), short(p.Max)
	}
	for _, top := range p.Top {
		figures.TopValues = append(figures.TopValues, valueCount{short(top.Value), top.Count})
	}
	return figures
}
