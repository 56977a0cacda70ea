package mssql

import (
	"context"
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

const informationSchema = "INFORMATION_SCHEMA"

// LoadAll reads every user object.
func (b *Backend) LoadAll(ctx context.Context) (*catalog.Schema, error) {
	everything := scope{test: "> 0"} // the server's own objects have negative ids
	l := newLoader(wholeCatalog)
	for _, parts := range [][]catalogPart{searchParts(allObjects), slices.Concat(databaseParts, objectParts), {originPart}} {
		if err := b.load(ctx, l, parts, everything); err != nil {
			return nil, err
		}
	}
	l.forgetDropped()
	return l.finish(), nil
}

// LoadNamed reads the objects that have this name, system views and functions too.
func (b *Backend) LoadNamed(ctx context.Context, name string) (*catalog.Schema, error) {
	return b.loadNames(ctx, []string{name}, namesInFull)
}

// LoadForQueries implements catalog.RemoteSource.
func (b *Backend) LoadForQueries(ctx context.Context, names []string) (*catalog.Schema, error) {
	return b.loadNames(ctx, names, namesForQueries)
}

func (b *Backend) loadNames(ctx context.Context, names []string, extent extent) (*catalog.Schema, error) {
	l, err := b.findAndLoad(ctx, names, extent)
	if err == nil && l.forgetDropped() { // most likely it has been made anew, under another id
		l, err = b.findAndLoad(ctx, names, extent)
	}
	if err != nil {
		return nil, err
	}
	l.forgetDropped()
	schema := l.finish()
	for _, name := range names {
		if err := b.addStandardView(ctx, schema, strings.ToUpper(name)); err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// findAndLoad finds the objects' ids in one round trip, and in a second reads what objects of their kinds can have.
// Only history tables and triggers take more.
func (b *Backend) findAndLoad(ctx context.Context, names []string, extent extent) (*loader, error) {
	l := newLoader(extent)
	if err := b.load(ctx, l, searchParts(namedObjects), scopeOfNames(names)); err != nil {
		return nil, err
	}
	return l, b.loadDetails(ctx, l)
}

func (b *Backend) loadDetails(ctx context.Context, l *loader) error {
	if len(l.objects) == 0 {
		return b.load(ctx, l, databaseParts, scope{})
	}
	found := scopeOfIDs(l.objects)
	if err := b.load(ctx, l, slices.Concat(databaseParts, objectParts), found); err != nil {
		return err
	}
	if err := b.load(ctx, l, []catalogPart{originPart}, found); err != nil || len(l.triggers) == 0 {
		return err
	}
	ofTriggers := slices.DeleteFunc(slices.Clone(objectParts), func(part catalogPart) bool { return !part.ofTriggers })
	return b.load(ctx, l, ofTriggers, scopeOfIDs(l.triggers))
}

// load asks for the wanted parts in one request. It keeps what the server answers when it denies an optional part,
// since a denial ends only its own statement. Any other failure fails the load: a label that is missing by chance
// would leave a column unmasked.
func (b *Backend) load(ctx context.Context, l *loader, parts []catalogPart, in scope) error {
	l.awaited = slices.DeleteFunc(slices.Clone(parts), func(part catalogPart) bool { return !l.wants(part) })
	if len(l.awaited) == 0 {
		return nil
	}
	err := b.pool.send(ctx, request{sql: batchOf(l.awaited, in.test), parameters: in.parameters}, listener{sink: l})
	l.storeColumns()
	numbers := errorNumbers(err)
	if slices.Contains(numbers, errInvalidColumn) {
		return fault.Wrap(err, fault.Unsupported, "The server's catalog lacks columns that sqltoai reads. It needs SQL Server 2016 or later, or Azure SQL.")
	}
	if err != nil && (len(numbers) == 0 || len(l.awaited) == 0 || slices.ContainsFunc(numbers, isNoDenial)) {
		return err
	}
	for _, part := range l.awaited {
		switch {
		case part.optional != "":
			l.unanswered = append(l.unanswered, part)
		case err != nil:
			return err
		default:
			return fault.New(fault.SQL, "The server sent no %s when asked for its catalog.", part.name)
		}
	}
	return nil
}

func isNoDenial(number int32) bool { return number != errObjectDenied && number != errColumnDenied }

// addStandardView asks a view of INFORMATION_SCHEMA for its columns, where the server's catalog does not list it.
func (b *Backend) addStandardView(ctx context.Context, schema *catalog.Schema, name string) error {
	const standardViews = `CHECK_CONSTRAINTS COLUMNS COLUMN_DOMAIN_USAGE COLUMN_PRIVILEGES CONSTRAINT_COLUMN_USAGE CONSTRAINT_TABLE_USAGE
		DOMAINS DOMAIN_CONSTRAINTS KEY_COLUMN_USAGE PARAMETERS REFERENTIAL_CONSTRAINTS ROUTINES ROUTINE_COLUMNS SCHEMATA SEQUENCES
		TABLES TABLE_CONSTRAINTS TABLE_PRIVILEGES VIEWS VIEW_COLUMN_USAGE VIEW_TABLE_USAGE`
	if !slices.Contains(strings.Fields(standardViews), name) ||
		slices.ContainsFunc(schema.Objects, func(o *catalog.Object) bool {
			return strings.EqualFold(o.Schema, informationSchema) && strings.EqualFold(o.Name, name)
		}) {
		return nil
	}
	var shape value.Table
	if err := b.read(ctx, request{sql: "SELECT TOP 0 * FROM " + informationSchema + "." + name}, &shape); len(errorNumbers(err)) > 0 {
		return nil // the server has no such view
	} else if err != nil {
		return err
	}
	view := &catalog.Object{Schema: informationSchema, Name: name, Kind: catalog.View, System: true, RowCount: -1}
	for _, column := range shape.Columns {
		view.Columns = append(view.Columns, catalog.Column{Name: column.Name, Type: column.Type, Nullable: true})
	}
	schema.Objects = append(schema.Objects, view)
	return nil
}
