package system

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/value"
)

// The views that change with the data.
const (
	partitions     = "sys.partitions"
	partitionStats = "sys.dm_db_partition_stats"
	properties     = "sys.extended_properties"
)

type view struct {
	level  level
	fields []field
}

func viewOf(l level, first []field, more ...field) view { return view{l, slices.Concat(first, more)} }

// field is a column of a view.
type field struct {
	name  string
	t     value.Type
	datum func(p place) eval.Datum
}

// text is NULL where it is empty.
func text(name string, of func(p place) string) field {
	return field{name, value.Type{Base: value.NVarChar, Length: 128}, func(p place) eval.Datum {
		if s := of(p); s != "" {
			return eval.Text(s)
		}
		return eval.Datum{}
	}}
}

func longText(name string, of func(p place) string) field {
	return field{name, eval.AnyText, text(name, of).datum}
}

func number(name string, of func(p place) int) field {
	return field{name, value.Type{Base: value.Int}, func(p place) eval.Datum { return eval.Int(of(p)) }}
}

func flag(name string, of func(p place) bool) field {
	return field{name, value.Type{Base: value.Bit}, func(p place) eval.Datum { return eval.Bool(of(p)) }}
}

func unset(name string) field { return flag(name, func(place) bool { return false }) }

// unknownDate is a date that SQLite does not record.
func unknownDate(name string) field {
	return field{name, value.Type{Base: value.DateTime}, func(place) eval.Datum { return eval.Datum{} }}
}

func (f field) as(name string) field { return field{name, f.t, f.datum} }

// where makes a field NULL in the rows that fail a test.
func (f field) where(test func(p place) bool) field {
	return field{f.name, f.t, func(p place) eval.Datum {
		if test(p) {
			return f.datum(p)
		}
		return eval.Datum{}
	}}
}

func either(test bool, yes, no string) string {
	if test {
		return yes
	}
	return no
}

// common holds the fields that several views have, under their names in sys.
type common struct {
	database, schemaName, schemaID, ownerName, ownerID field
	name, id, kind, definition                         field
	columnName, ordinal, typeName, typeID              field
	precision, scale                                   field
	everyObject                                        level
}

var views = sync.OnceValue(func() map[string]view {
	c := common{
		database:    text("name", func(p place) string { return p.name }),
		schemaName:  text("name", func(p place) string { return p.Schema }),
		schemaID:    number("schema_id", func(p place) int { return p.schemaID }),
		ownerName:   text("name", func(p place) string { return p.Name }),
		ownerID:     number("object_id", func(p place) int { return p.id }),
		name:        text("name", func(p place) string { return p.part.name }),
		id:          number("object_id", func(p place) int { return p.part.id }),
		kind:        text("type", func(p place) string { return p.part.kind.code }),
		definition:  longText("definition", func(p place) string { return p.part.definition }),
		columnName:  text("name", func(p place) string { return p.column.Name }),
		ordinal:     number("column_id", func(p place) int { return p.ordinal }),
		typeName:    text("name", func(p place) string { return p.column.Type.Base.String() }),
		typeID:      number("user_type_id", func(p place) int { return typeIDs[p.column.Type.Base] }),
		precision:   number("precision", func(p place) int { return sizeOf(p.column.Type).precision }),
		scale:       number("scale", func(p place) int { return sizeOf(p.column.Type).scale }),
		everyObject: perPart(func(p *part) bool { return p.kind != kind{} }),
	}
	all := c.objectViews()
	for _, more := range []map[string]view{c.columnViews(), c.indexViews(), c.standardViews(), c.functions()} {
		maps.Copy(all, more)
	}
	return all
})

func keyColumnID(p place) int { return p.columnID(p.part.columns[max(p.ordinal, 1)-1]) }

func onDelete(p place) string { return cmp.Or(p.part.key.OnDelete, "NO ACTION") }
func onUpdate(p place) string { return cmp.Or(p.part.key.OnUpdate, "NO ACTION") }

func (c common) objectViews() map[string]view {
	parent := number("parent_object_id", func(p place) int {
		if p.part.id == p.id {
			return 0
		}
		return p.id
	})
	object := []field{
		c.name, c.id, c.schemaID, parent, c.kind, text("type_desc", func(p place) string { return p.part.kind.description }),
		unknownDate("create_date"), unknownDate("modify_date"), unset("is_ms_shipped"),
	}
	target := number("referenced_object_id", func(p place) int { return p.target().id })
	action := func(name string, of func(place) string) field {
		return text(name+"_referential_action_desc", func(p place) string { return strings.ReplaceAll(of(p), " ", "_") })
	}
	return map[string]view{
		"sys.databases": viewOf(once, nil, c.database, number("database_id", func(place) int { return 1 })),
		properties: viewOf(perDescription, nil,
			number("class", func(place) int { return 1 }), c.id.as("major_id"), c.ordinal.as("minor_id"),
			text("name", func(place) string { return "MS_Description" }), longText("value", place.description)),
		"sys.schemas": viewOf(perSchema, nil, c.schemaName, c.schemaID),
		"sys.objects": viewOf(c.everyObject, object), "sys.tables": viewOf(per(tableKind), object),
		"sys.views": viewOf(per(viewKind), object), "sys.procedures": viewOf(never, object),
		"sys.triggers":          viewOf(per(triggerKind), nil, c.name, c.id, parent.as("parent_id"), c.kind, unset("is_disabled")),
		"sys.sql_modules":       viewOf(per(viewKind, triggerKind), nil, c.id, c.definition),
		"sys.check_constraints": viewOf(per(checkKind), object, c.definition, unset("is_disabled")),
		"sys.default_constraints": viewOf(per(defaultKind), object,
			number("parent_column_id", keyColumnID), c.definition),
		"sys.key_constraints": viewOf(per(primaryKind, uniqueKind), object,
			number("unique_index_id", func(p place) int { return p.part.indexID })),
		"sys.foreign_keys": viewOf(per(foreignKind), object,
			target, unset("is_disabled"), action("delete", onDelete), action("update", onUpdate)),
		"sys.foreign_key_columns": viewOf(per(foreignKind).keys, nil,
			c.id.as("constraint_object_id"), c.ordinal.as("constraint_column_id"), parent, number("parent_column_id", keyColumnID), target,
			number("referenced_column_id", func(p place) int { return p.target().columnID(p.part.key.TargetColumns[p.ordinal-1]) })),
	}
}

func (c common) columnViews() map[string]view {
	defaultID := func(p place) int {
		for _, other := range p.parts {
			if other.kind == defaultKind && other.columns[0] == p.column.Name {
				return other.id
			}
		}
		return 0
	}
	return map[string]view{
		"sys.types": viewOf(perType, nil, c.typeName, c.typeID.as("system_type_id"), c.typeID, unset("is_user_defined")),
		"sys.columns": viewOf(perColumn, nil,
			c.ownerID, c.columnName, c.ordinal, c.typeID.as("system_type_id"), c.typeID,
			number("max_length", func(p place) int { return sizeOf(p.column.Type).bytes }), c.precision, c.scale,
			flag("is_nullable", func(p place) bool { return p.column.Nullable }),
			flag("is_identity", func(p place) bool { return p.column.Identity }),
			flag("is_computed", func(p place) bool { return p.column.Computed }),
			number("default_object_id", defaultID)),
	}
}

func (c common) indexViews() map[string]view {
	indexes := perPart(func(p *part) bool { return p.index != nil })
	index := []field{c.ownerID, number("index_id", func(p place) int { return p.part.indexID })}
	first := number("partition_number", func(place) int { return 1 })
	rows := field{"rows", eval.AnyInteger, func(p place) eval.Datum { return eval.Int(p.RowCount) }}.
		where(func(p place) bool { return p.RowCount >= 0 && p.part.index.Filter == "" })
	return map[string]view{
		partitions: viewOf(indexes, index, first, rows), partitionStats: viewOf(indexes, index, first, rows.as("row_count")),
		"sys.indexes": viewOf(indexes, nil,
			index[0], c.name, index[1], number("type", func(p place) int { return min(p.part.indexID, 2) }),
			text("type_desc", func(p place) string { return strings.ToUpper(p.part.index.Kind) }),
			flag("is_unique", func(p place) bool { return p.part.index.Unique }),
			flag("is_primary_key", func(p place) bool { return p.part.kind == primaryKind }),
			flag("is_unique_constraint", func(p place) bool { return p.part.kind == uniqueKind }),
			unset("is_disabled"), unset("is_hypothetical"),
			flag("has_filter", func(p place) bool { return p.part.index.Filter != "" }),
			longText("filter_definition", func(p place) string { return p.part.index.Filter })),
		"sys.index_columns": viewOf(indexes.keys, index,
			c.ordinal.as("index_column_id"), number("column_id", keyColumnID), c.ordinal.as("key_ordinal"),
			flag("is_descending_key", func(p place) bool { return p.part.index.Keys[p.ordinal-1].Descending }), unset("is_included_column")),
	}
}

func (c common) standardViews() map[string]view {
	const prefix = InformationSchema + "."
	named := func(what string, name field) []field {
		return []field{c.database.as(what + "_CATALOG"), c.schemaName.as(what + "_SCHEMA"), name.as(what + "_NAME")}
	}
	table, constraint := named("TABLE", c.ownerName), named("CONSTRAINT", c.name)
	keyColumn := text("COLUMN_NAME", func(p place) string { return p.Columns[keyColumnID(p)-1].Name })
	keys := per(primaryKind, uniqueKind, foreignKind).keys
	isNumber := func(p place) bool {
		return p.column.Type.Family() == value.NumberFamily && p.column.Type.Base != value.Bit
	}
	return map[string]view{
		prefix + "SCHEMATA": viewOf(perSchema, nil, c.database.as("CATALOG_NAME"), c.schemaName.as("SCHEMA_NAME")),
		prefix + "TABLES": viewOf(per(tableKind, viewKind), table,
			text("TABLE_TYPE", func(p place) string { return either(p.part.kind == viewKind, "VIEW", "BASE TABLE") })),
		prefix + "VIEWS":    viewOf(per(viewKind), table, c.definition.as("VIEW_DEFINITION")),
		prefix + "ROUTINES": viewOf(never, named("ROUTINE", c.name), c.kind.as("ROUTINE_TYPE"), c.definition.as("ROUTINE_DEFINITION")),
		prefix + "COLUMNS": viewOf(perColumn, table,
			c.columnName.as("COLUMN_NAME"), c.ordinal.as("ORDINAL_POSITION"),
			longText("COLUMN_DEFAULT", func(p place) string { return p.column.Default }),
			text("IS_NULLABLE", func(p place) string { return either(p.column.Nullable, "YES", "NO") }),
			c.typeName.as("DATA_TYPE"),
			number("CHARACTER_MAXIMUM_LENGTH", func(p place) int { return int(p.column.Type.Length) }).
				where(func(p place) bool { return p.column.Type.Length != 0 }),
			c.precision.as("NUMERIC_PRECISION").where(isNumber),
			c.scale.as("NUMERIC_SCALE").where(func(p place) bool { return isNumber(p) && p.column.Type.Base != value.Float }),
			c.scale.as("DATETIME_PRECISION").where(func(p place) bool { return eval.IsTemporal(p.column.Type) })),
		prefix + "TABLE_CONSTRAINTS": viewOf(per(primaryKind, uniqueKind, foreignKind, checkKind), slices.Concat(constraint, table),
			text("CONSTRAINT_TYPE", func(p place) string { return p.part.kind.constraint })),
		prefix + "KEY_COLUMN_USAGE": viewOf(keys, slices.Concat(constraint, table), keyColumn, c.ordinal.as("ORDINAL_POSITION")),
		prefix + "REFERENTIAL_CONSTRAINTS": viewOf(per(foreignKind), constraint,
			c.database.as("UNIQUE_CONSTRAINT_CATALOG"), text("UNIQUE_CONSTRAINT_SCHEMA", func(p place) string { return p.target().Schema }),
			text("UNIQUE_CONSTRAINT_NAME", func(p place) string { return p.targetKey().name }),
			text("UPDATE_RULE", onUpdate), text("DELETE_RULE", onDelete)),
	}
}

func (c common) functions() map[string]view {
	fullName := text("", func(p place) string { return p.Schema + "." + p.part.name })
	return map[string]view{
		"SCHEMA_NAME":        viewOf(perSchema, nil, c.schemaName, c.schemaID),
		"SCHEMA_ID":          viewOf(perSchema, nil, c.schemaID, c.schemaName),
		"OBJECT_ID":          viewOf(c.everyObject, nil, c.id, fullName, c.kind),
		"OBJECT_NAME":        viewOf(c.everyObject, nil, c.name, c.id),
		"OBJECT_SCHEMA_NAME": viewOf(c.everyObject, nil, c.schemaName, c.id),
		"OBJECT_DEFINITION":  viewOf(c.everyObject, nil, c.definition, c.id),
		"COL_NAME":           viewOf(perColumn, nil, c.columnName, c.id, c.ordinal),
		"TYPE_NAME":          viewOf(perType, nil, c.typeName, c.typeID),
	}
}
