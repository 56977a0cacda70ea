package mssql

import (
	"context"
	"slices"

	"sqltoai/engine/tsql"
	"sqltoai/engine/tuning"
	"sqltoai/engine/value"
)

// tryAlone finds the errors that a query has by itself, and would not have as a part of the comparison.
func (b *Backend) tryAlone(ctx context.Context, s, other *side) error {
	var err error
	switch {
	case s.sortsByComputing(): // the server may skip a sort that nothing needs, and no row comes before its end
		err = b.read(ctx, requestFor(s.query), &value.Table{Limit: 1})
	case slices.ContainsFunc(s.Query.Options, mayLeaveNoPlan):
		err = b.Compile(ctx, s.query)
	}
	if err == nil && s.maxRecursion() < other.maxRecursion() { // a statement has one limit, and gets the higher
		var alone request
		if alone, err = statement([]*side{s}, nil, "SELECT COUNT_BIG(*) FROM "+s.name()); err == nil {
			err = b.read(ctx, alone, nil)
		}
	}
	return err
}

// mayLeaveNoPlan is true of a hint that the comparison drops, and that may ask for what the optimizer cannot do.
func mayLeaveNoPlan(hint *tsql.Hint) bool {
	return !slices.Contains([]string{"RECOMPILE", "MAXRECURSION", "MAXDOP"}, hint.Name)
}

// compareDocuments compares two results of FOR JSON or FOR XML. Each query runs as it was written: in a subquery the
// server refuses set operations, and the two would have to share their namespaces.
func (b *Backend) compareDocuments(ctx context.Context, pair tuning.Pair) (tuning.Difference, error) {
	var d tuning.Difference
	var documents [2]value.Table
	for side, query := range pair.Queries {
		if err := b.Query(ctx, query, &documents[side]); err != nil {
			return d, err
		}
		d.Rows[side] = int64(len(documents[side].Rows))
	}
	if pair.CountOnly || slices.EqualFunc(documents[0].Rows, documents[1].Rows, slices.Equal) {
		return d, nil
	}
	d.Surplus = d.Rows
	for side := range documents {
		for _, row := range documents[side].Rows {
			d.AddSample(side, row, 1, pair.Samples)
		}
	}
	return d, nil
}
