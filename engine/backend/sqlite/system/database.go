// Package system presents a catalog as SQL Server's system views and metadata functions do.
package system

import (
	"slices"

	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

// Database is a catalog in which everything has a number. The numbers hold until the schema changes.
type Database struct {
	name    string
	schemas []string
	owners  []*owner
	byName  map[[2]string]*owner // by folded schema and name
}

// owner is a table or view.
type owner struct {
	*catalog.Object
	id, schemaID int
	parts        []part // itself first
}

// part is what has a row in sys.objects, in sys.indexes or in both: an owner, or one of its indexes, constraints or triggers.
type part struct {
	name, definition string
	kind             kind // empty for an index that is no constraint
	id               int
	columns          []string

	index   *catalog.Index
	indexID int
	key     *catalog.ForeignKey
}

// kind is a type of sys.objects.
type kind struct{ code, description, constraint string }

var (
	tableKind   = kind{"U ", "USER_TABLE", ""}
	viewKind    = kind{"V ", "VIEW", ""}
	triggerKind = kind{"TR", "SQL_TRIGGER", ""}
	defaultKind = kind{"D ", "DEFAULT_CONSTRAINT", ""}
	primaryKind = kind{"PK", "PRIMARY_KEY_CONSTRAINT", "PRIMARY KEY"}
	uniqueKind  = kind{"UQ", "UNIQUE_CONSTRAINT", "UNIQUE"}
	foreignKind = kind{"F ", "FOREIGN_KEY_CONSTRAINT", "FOREIGN KEY"}
	checkKind   = kind{"C ", "CHECK_CONSTRAINT", "CHECK"}
)

// New numbers the objects of a catalog.
func New(name string, all *catalog.Schema) *Database {
	d := &Database{name: name, schemas: all.Schemas, byName: make(map[[2]string]*owner, len(all.Objects))}
	lastID := 0
	for _, object := range all.Objects {
		o := &owner{Object: object, id: lastID + 1, schemaID: slices.Index(all.Schemas, object.Schema) + 1, parts: partsOf(object)}
		for i := range o.parts {
			lastID++
			o.parts[i].id = lastID
		}
		d.owners, d.byName[[2]string{catalog.Fold(o.Schema), catalog.Fold(o.Name)}] = append(d.owners, o), o
	}
	return d
}

func partsOf(o *catalog.Object) []part {
	parts := make([]part, 0, 2+len(o.Indexes)+len(o.ForeignKeys))
	if o.Kind == catalog.View {
		parts = append(parts, part{name: o.Name, kind: viewKind, definition: o.Definition})
	} else {
		parts = appendIndexes(append(parts, part{name: o.Name, kind: tableKind}), o)
	}
	for i, key := range o.ForeignKeys {
		parts = append(parts, part{name: key.Name, kind: foreignKind, columns: key.Columns, key: &o.ForeignKeys[i]})
	}
	for _, check := range o.Checks {
		parts = append(parts, part{name: check.Name, kind: checkKind, definition: check.Expression})
	}
	for i := range o.Columns {
		if c := &o.Columns[i]; c.Default != "" {
			parts = append(parts, part{name: c.DefaultName, kind: defaultKind, definition: c.Default, columns: []string{c.Name}})
		}
	}
	for _, trigger := range o.Triggers {
		parts = append(parts, part{name: trigger.Name, kind: triggerKind, definition: trigger.Definition})
	}
	return parts
}

// appendIndexes gives the clustered index the number 1. A table without one is a heap, which is the index 0.
func appendIndexes(parts []part, o *catalog.Object) []part {
	if !slices.ContainsFunc(o.Indexes, func(x catalog.Index) bool { return x.Kind == "clustered" }) {
		parts = append(parts, part{index: &catalog.Index{Kind: "heap"}})
	}
	lastID := 1
	for i, index := range o.Indexes {
		p := part{name: index.Name, columns: index.Columns(), index: &o.Indexes[i], indexID: 1}
		if index.Kind != "clustered" {
			lastID++
			p.indexID = lastID
		}
		if index.Primary {
			p.kind = primaryKind
		} else if index.Constraint {
			p.kind = uniqueKind
		}
		parts = append(parts, p)
	}
	return parts
}

// columnID is 0 for a name that is no column's, such as an expression in an index.
func (o *owner) columnID(name string) int {
	found := o.Column(name)
	for i := range o.Columns {
		if &o.Columns[i] == found {
			return i + 1
		}
	}
	return 0
}

// place is what one row is about: a schema, a part of an owner in it, a column of that, or a type.
type place struct {
	*Database
	*owner
	part    *part
	column  *catalog.Column
	ordinal int // of the column in its owner or part, from 1
}

func (p place) description() string {
	if p.column != nil {
		return p.column.Description
	}
	return p.Description
}

// target returns the table that a foreign key refers to. SQLite lets it be missing.
func (p place) target() *owner {
	if found := p.byName[[2]string{catalog.Fold(p.part.key.Target.Schema), catalog.Fold(p.part.key.Target.Name)}]; found != nil {
		return found
	}
	return &owner{Object: &catalog.Object{}}
}

// targetKey returns the index that a foreign key refers to.
func (p place) targetKey() part {
	wanted := p.part.key.TargetColumns
	target := p.target()
	for _, key := range target.parts {
		lacks := func(column string) bool {
			return !slices.ContainsFunc(key.columns, func(own string) bool { return target.Column(own) == target.Column(column) })
		}
		if key.index != nil && key.index.IsKey() && len(key.columns) == len(wanted) && !slices.ContainsFunc(wanted, lacks) {
			return key
		}
	}
	return part{}
}

// level lists the places that a view has a row for.
type level func(d *Database) []place

func never(*Database) []place { return nil }

func once(d *Database) []place { return []place{{Database: d}} }

func perSchema(d *Database) (places []place) {
	for i, schema := range d.schemas {
		places = append(places, place{Database: d, owner: &owner{Object: &catalog.Object{Schema: schema}, schemaID: i + 1}})
	}
	return places
}

func perType(*Database) (places []place) {
	for base := value.Binary; base < value.CLR; base++ {
		places = append(places, place{column: &catalog.Column{Type: value.Type{Base: base}}})
	}
	return places
}

func perColumn(d *Database) []place {
	count := 0
	for _, o := range d.owners {
		count += len(o.Columns)
	}
	places := make([]place, 0, count)
	for _, o := range d.owners {
		for i := range o.Columns {
			places = append(places, place{d, o, &o.parts[0], &o.Columns[i], i + 1})
		}
	}
	return places
}

func perDescription(d *Database) []place {
	return slices.DeleteFunc(slices.Concat(per(tableKind, viewKind)(d), perColumn(d)), func(p place) bool { return p.description() == "" })
}

func perPart(wanted func(*part) bool) level {
	return func(d *Database) (places []place) {
		for _, o := range d.owners {
			for i := range o.parts {
				if wanted(&o.parts[i]) {
					places = append(places, place{Database: d, owner: o, part: &o.parts[i]})
				}
			}
		}
		return places
	}
}

func per(kinds ...kind) level {
	return perPart(func(p *part) bool { return slices.Contains(kinds, p.kind) })
}

// keys has a place for each column of each part of a level.
func (l level) keys(d *Database) (places []place) {
	for _, p := range l(d) {
		for p.ordinal = 1; p.ordinal <= len(p.part.columns); p.ordinal++ {
			places = append(places, p)
		}
	}
	return places
}
