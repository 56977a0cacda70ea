package schema

import (
	"slices"
	"strings"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

const informationSchema = "INFORMATION_SCHEMA"

// place is what one row of a system view is about: a schema, an object in it, a column of that, or a type.
type place struct {
	database, schema             string
	schemaID, objectID, columnID int
	*catalog.Object
	column catalog.Column
}

// field is a column of a system view.
type field struct {
	name  string
	base  value.Base
	datum func(p *place) eval.Datum
}

// level says what a system view has a row for.
type level int

const (
	perSchema level = iota
	perObject
	perTable
	perView
	perColumn
	perType
)

type systemView struct {
	name   string // "schema.view", or that of a function which looks its first field up for its second
	level  level
	fields []field
}

func text(name string, of func(p *place) string) field {
	return field{name, value.NVarChar, func(p *place) eval.Datum {
		if s := of(p); s != "" {
			return eval.Text(s)
		}
		return eval.Datum{}
	}}
}

func number(name string, of func(p *place) int) field {
	return field{name, value.Int, func(p *place) eval.Datum { return eval.Int(of(p)) }}
}

func flag(name string, of func(p *place) bool) field {
	return field{name, value.Bit, func(p *place) eval.Datum { return eval.Bool(of(p)) }}
}

func (f field) as(name string) field { return field{name, f.base, f.datum} }

// only makes a field NULL for the columns whose type fails a test.
func (f field) only(test func(value.Type) bool) field {
	return field{f.name, f.base, func(p *place) eval.Datum {
		if test(p.column.Type) {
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

// typeIDs holds SQL Server's numbers for its types, by value.Base.
var typeIDs = [...]int{0, 173, 165, 175, 167, 239, 231, 36, 189, 34, 35, 99, 104, 48, 52, 56, 127, 122, 60, 106, 59, 62, 41, 40, 58, 61, 42, 43, 241, 98, 244, 255, 128, 129, 130}

func systemViews() []systemView {
	var (
		schemaName = text("TABLE_SCHEMA", func(p *place) string { return p.schema })
		schemaID   = number("schema_id", func(p *place) int { return p.schemaID })
		objectName = text("name", func(p *place) string { return p.Name })
		objectID   = number("object_id", func(p *place) int { return p.objectID })
		objectType = text("type", func(p *place) string { return either(p.Kind == catalog.View, "V ", "U ") })
		columnName = text("name", func(p *place) string { return p.column.Name })
		columnID   = number("column_id", func(p *place) int { return p.columnID })
		typeName   = text("name", func(p *place) string { return p.column.Type.Base.String() })
		typeID     = number("user_type_id", func(p *place) int { return typeIDs[p.column.Type.Base] })
		length     = number("CHARACTER_MAXIMUM_LENGTH", func(p *place) int { return int(p.column.Type.Length) })
		precision  = number("precision", func(p *place) int { return precisionOf(p.column.Type) })
		scale      = number("scale", func(p *place) int { _, fraction := p.column.Type.Digits(); return fraction })
		isNumber   = func(t value.Type) bool { return t.Family() == value.NumberFamily && t.Base != value.Bit }
		table      = []field{text("TABLE_CATALOG", func(p *place) string { return p.database }), schemaName, objectName.as("TABLE_NAME")}
		object     = []field{
			objectName, objectID, schemaID, number("parent_object_id", func(*place) int { return 0 }),
			objectType,
			text("type_desc", func(p *place) string { return either(p.Kind == catalog.View, "VIEW", "USER_TABLE") }),
			flag("is_ms_shipped", func(*place) bool { return false }),
		}
	)
	return []systemView{
		{"sys.schemas", perSchema, []field{schemaName.as("name"), schemaID}},
		{"sys.objects", perObject, object}, {"sys.tables", perTable, object}, {"sys.views", perView, object},
		{"sys.partitions", perTable, []field{objectID, number("index_id", func(*place) int { return 1 }), {"rows", value.BigInt, rowCount}}},
		{"sys.types", perType, []field{typeName, typeID.as("system_type_id"), typeID}},
		{"sys.columns", perColumn, []field{
			objectID, columnName, columnID, typeID.as("system_type_id"), typeID,
			number("max_length", func(p *place) int { return bytesOf(p.column.Type) }), precision, scale,
			flag("is_nullable", func(p *place) bool { return p.column.Nullable }),
			flag("is_identity", func(p *place) bool { return p.column.Identity }),
			flag("is_computed", func(p *place) bool { return p.column.Computed }),
		}},
		{informationSchema + ".TABLES", perObject, append(table,
			text("TABLE_TYPE", func(p *place) string { return either(p.Kind == catalog.View, "VIEW", "BASE TABLE") }))},
		{informationSchema + ".COLUMNS", perColumn, append(table,
			columnName.as("COLUMN_NAME"), columnID.as("ORDINAL_POSITION"),
			text("COLUMN_DEFAULT", func(p *place) string { return p.column.Default }),
			text("IS_NULLABLE", func(p *place) string { return either(p.column.Nullable, "YES", "NO") }),
			typeName.as("DATA_TYPE"), length.only(func(t value.Type) bool { return t.Length != 0 }),
			precision.as("NUMERIC_PRECISION").only(isNumber), scale.as("NUMERIC_SCALE").only(isNumber))},
		{"SCHEMA_NAME", perSchema, []field{schemaID, schemaName}}, {"SCHEMA_ID", perSchema, []field{schemaName, schemaID}},
		{"OBJECT_NAME", perObject, []field{objectID, objectName}}, {"OBJECT_SCHEMA_NAME", perObject, []field{objectID, schemaName}},
		{"OBJECT_ID", perObject, []field{text("", func(p *place) string { return p.schema + "." + p.Name }), objectID, objectType}},
		{"OBJECT_ID", perObject, []field{text("", func(p *place) string { return either(p.schema == defaultSchema, p.Name, "") }), objectID, objectType}},
		{"TYPE_NAME", perType, []field{typeID, typeName}},
	}
}

func rowCount(p *place) eval.Datum {
	if p.RowCount < 0 {
		return eval.Datum{}
	}
	return eval.Int(p.RowCount)
}

func precisionOf(t value.Type) int {
	if t.Base == value.Float {
		return 53
	}
	if t.Family() != value.NumberFamily {
		return 0
	}
	whole, fraction := t.Digits()
	return whole + fraction
}

func bytesOf(t value.Type) int {
	switch {
	case t.IsUnicode() && t.Length > 0:
		return 2 * int(t.Length)
	case t.Length != 0:
		return int(t.Length)
	case t.IsInteger():
		return 1 << (t.Base - value.TinyInt)
	case t.Base == value.Decimal:
		return 5 + 4*int(eval.Bool(t.Precision > 9).N+eval.Bool(t.Precision > 19).N+eval.Bool(t.Precision > 28).N)
	}
	return map[value.Base]int{
		value.Bit: 1, value.SmallMoney: 4, value.Money: 8, value.Float: 8, value.Date: 3, value.Time: 5, value.SmallDateTime: 4,
		value.DateTime: 8, value.DateTime2: 8, value.DateTimeOffset: 10, value.UniqueIdentifier: 16, value.Variant: 8016, value.XML: -1,
	}[t.Base]
}

func systemViewsNamed(name string) (objects []*catalog.Object) {
	for _, view := range systemViews() {
		schema, own, isView := strings.Cut(view.name, ".")
		if !isView || !strings.EqualFold(own, name) {
			continue
		}
		object := &catalog.Object{Schema: schema, Name: own, Kind: catalog.View, System: true, RowCount: -1}
		for _, f := range view.fields {
			t := value.Type{Base: f.base}
			if t.IsText() {
				t.Length = 128
			}
			object.Columns = append(object.Columns, catalog.Column{Name: f.name, Type: t, Nullable: true})
		}
		objects = append(objects, object)
	}
	return objects
}

// SystemRows returns the packed rows of a system view or function, as translate.Program asks for them.
func SystemRows(name, database string, all *catalog.Schema) eval.Datum {
	var table []byte
	var row []eval.Datum
	for _, view := range systemViews() {
		if view.name != name {
			continue
		}
		view.level.each(&place{database: database}, all, func(p *place) {
			row = row[:0]
			for _, f := range view.fields {
				row = append(row, f.datum(p))
			}
			table = eval.Pack(table, row...)
		})
	}
	return eval.Blob(string(table))
}

func (l level) each(p *place, all *catalog.Schema, visit func(*place)) {
	switch l {
	case perType:
		for p.column.Type.Base = value.Binary; p.column.Type.Base < value.CLR; p.column.Type.Base++ {
			visit(p)
		}
		return
	case perSchema:
		for i, schema := range all.Schemas {
			p.schema, p.schemaID = schema, i+1
			visit(p)
		}
		return
	}
	for i, object := range all.Objects {
		p.Object, p.objectID, p.schema, p.schemaID = object, i+1, object.Schema, slices.Index(all.Schemas, object.Schema)+1
		if l == perObject || l == perTable && object.Kind == catalog.Table || l == perView && object.Kind == catalog.View {
			visit(p)
		}
		for j := 0; l == perColumn && j < len(object.Columns); j++ {
			p.column, p.columnID = object.Columns[j], j+1
			visit(p)
		}
	}
}
