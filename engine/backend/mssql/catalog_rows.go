package mssql

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// cells is a row of a catalog query. NULL reads as 0, false or "".
type cells []value.Value

func (c cells) int(i int) int64   { return c[i].Int() }
func (c cells) is(i int) bool     { return c[i].Int() != 0 }
func (c cells) text(i int) string { return c[i].String() }

// loader is the sink that builds a catalog.Schema from the result sets of the catalog batch.
// It passes over rows about objects that it has not seen: they are the server's own, or were made meanwhile.
type loader struct {
	schema     catalog.Schema
	everything bool
	read       func(*loader, cells)
	answered   map[string]bool

	user, database           string
	seesAll, seesLabels      bool
	textWithheld, tracksUses bool

	types    map[int64]typeRow
	objects  map[int64]*loadedObject
	triggers map[int64]place
	indexes  map[[2]int64]int // by object and index id, the position in Indexes
	gathered gatheredColumns
}

// gatheredColumns are the columns read so far of one object.
type gatheredColumns struct {
	object  int64
	columns []catalog.Column
	ids     []int32
}

type loadedObject struct {
	*catalog.Object
	columnIDs    []int32 // of Columns, ascending
	hasColumnSet bool
}

// place locates a trigger. A pointer would not survive the growth of its slice.
type place struct {
	object *catalog.Object
	index  int
}

func newLoader(everything bool) *loader {
	return &loader{
		everything: everything, answered: map[string]bool{}, types: map[int64]typeRow{},
		objects: map[int64]*loadedObject{}, triggers: map[int64]place{}, indexes: map[[2]int64]int{},
	}
}

func (l *loader) Begin(columns []value.Column) error {
	l.storeColumns()
	for _, part := range catalogParts() {
		if len(columns) > 0 && part.name == columns[0].Name {
			l.read, l.answered[part.name] = part.read, true
			return nil
		}
	}
	return fault.New(fault.SQL, "The server sent a result that was not asked for along with its catalog.")
}

func (l *loader) Row(row []value.Value) error {
	l.read(l, row)
	return nil
}

// column returns the column that a row's first two cells identify, or nil.
func (l *loader) column(row cells) *catalog.Column {
	if object := l.objects[row.int(0)]; object != nil {
		if i, found := slices.BinarySearch(object.columnIDs, int32(row.int(1))); found {
			return &object.Columns[i]
		}
	}
	return nil
}

func (l *loader) trigger(id int64) *catalog.Trigger {
	if at, found := l.triggers[id]; found {
		return &at.object.Triggers[at.index]
	}
	return nil
}

func (l *loader) readLogin(row cells) {
	l.user, l.schema.DefaultSchema, l.database = row.text(0), row.text(1), row.text(2)
	owner := l.user == "dbo"
	l.seesAll, l.seesLabels = owner || row.is(3), owner || row.is(4)
	l.schema.CaseSensitive = row.is(5)
}

func (l *loader) readDatabase(row cells) {
	if row.text(0) != l.database {
		l.schema.Databases = append(l.schema.Databases, row.text(0))
	}
}

func (l *loader) readSchema(row cells) {
	switch name := row.text(0); name {
	case "guest", "db_owner", "db_accessadmin", "db_securityadmin", "db_ddladmin", "db_backupoperator",
		"db_datareader", "db_datawriter", "db_denydatareader", "db_denydatawriter": // listed only if they hold something
	default:
		if !isSystemSchema(name) {
			l.schema.Schemas = append(l.schema.Schemas, name)
		}
	}
}

func isSystemSchema(name string) bool {
	return name == "sys" || strings.EqualFold(name, informationSchema)
}

func (l *loader) readObject(row cells) {
	object := &catalog.Object{Schema: row.text(1), Name: row.text(2), Kind: objectKind(row.text(3)), RowCount: -1}
	if object.System = isSystemSchema(object.Schema); object.System && l.everything {
		return
	}
	l.objects[row.int(0)] = &loadedObject{Object: object}
	l.schema.Objects = append(l.schema.Objects, object)
}

func objectKind(code string) catalog.Kind {
	switch strings.TrimSpace(code) {
	case "U":
		return catalog.Table
	case "V":
		return catalog.View
	case "P", "PC":
		return catalog.Procedure
	case "IF":
		return catalog.InlineFunction
	case "TF", "FT":
		return catalog.TableFunction
	case "SN":
		return catalog.Synonym
	}
	return catalog.ScalarFunction
}

func (l *loader) readExternal(row cells) {
	if object := l.objects[row.int(0)]; object != nil {
		object.External = true
	}
}

func (l *loader) readColumn(row cells) {
	if row.int(0) != l.gathered.object {
		l.storeColumns()
		l.gathered.object = row.int(0)
	}
	l.gathered.ids = append(l.gathered.ids, int32(row.int(1)))
	l.gathered.columns = append(l.gathered.columns, catalog.Column{
		Name: row.text(2), Type: l.typeOf(row[3:]), Nullable: row.is(8), Identity: row.is(9), Computed: row.is(10),
	})
}

// storeColumns gives an object its columns without room to grow, which would be a third of the catalog's memory.
func (l *loader) storeColumns() {
	if object := l.objects[l.gathered.object]; object != nil {
		object.Columns, object.columnIDs = slices.Clone(l.gathered.columns), slices.Clone(l.gathered.ids)
	}
	l.gathered = gatheredColumns{columns: l.gathered.columns[:0], ids: l.gathered.ids[:0]}
}

// readMarks gets a column set before the sparse columns that it stands for in SELECT *.
func (l *loader) readMarks(row cells) {
	column := l.column(row)
	if column == nil {
		return
	}
	object := l.objects[row.int(0)]
	object.hasColumnSet = object.hasColumnSet || row.is(5)
	column.Hidden, column.Sensitive = row.is(2) || row.is(4) && object.hasColumnSet, row.is(3)
	if column.Type.Base == value.Vector && row.is(6) { // its size in bytes depends on the type of its elements
		column.Type.Length = int32(row.int(6))
	}
}

func (l *loader) readFormula(row cells) {
	if column := l.column(row); column != nil {
		column.Expression = l.definitionText(row[2])
	}
}

func (l *loader) readDefault(row cells) {
	if column := l.column(row); column != nil {
		column.DefaultName, column.Default = row.text(2), l.definitionText(row[3])
	}
}

func (l *loader) readCheck(row cells) {
	if object := l.objects[row.int(0)]; object != nil {
		object.Checks = append(object.Checks, catalog.Check{Name: row.text(1), Expression: l.definitionText(row[2]), Disabled: row.is(3)})
	}
}

// definitionText notes a NULL, which stands for a text that the login may not read or that is encrypted.
func (l *loader) definitionText(cell value.Value) string {
	l.textWithheld = l.textWithheld || cell.IsNull()
	return cell.String()
}

func (l *loader) readIndex(row cells) {
	object := l.objects[row.int(0)]
	if object == nil {
		return
	}
	l.indexes[[2]int64{row.int(0), row.int(1)}] = len(object.Indexes)
	object.Indexes = append(object.Indexes, catalog.Index{
		Name: row.text(2), Kind: strings.ToLower(strings.ReplaceAll(row.text(3), "_", " ")), Filter: row.text(4),
		Primary: row.is(5), Unique: row.is(6), Constraint: row.is(5) || row.is(7), Disabled: row.is(8),
	})
}

func (l *loader) readIndexColumn(row cells) {
	column := l.column(row)
	position, found := l.indexes[[2]int64{row.int(0), row.int(2)}]
	if column == nil || !found {
		return
	}
	switch index := &l.objects[row.int(0)].Indexes[position]; {
	case index.Kind == "clustered columnstore": // holds every column
	case row.is(4):
		index.Includes = append(index.Includes, column.Name)
	default:
		index.Keys = append(index.Keys, catalog.IndexKey{Column: column.Name, Descending: row.is(3)})
	}
}

// readForeignKey gets a row for each pair of columns. A key to a table that the login cannot see has no name to give.
func (l *loader) readForeignKey(row cells) {
	column := l.column(row)
	if column == nil || row[4].IsNull() {
		return
	}
	keys := &l.objects[row.int(0)].ForeignKeys
	if len(*keys) == 0 || (*keys)[len(*keys)-1].Name != row.text(2) {
		actions := [...]string{"", "CASCADE", "SET NULL", "SET DEFAULT"}
		*keys = append(*keys, catalog.ForeignKey{
			Name: row.text(2), Target: catalog.Reference{Schema: row.text(3), Name: row.text(4)},
			OnDelete: actions[row.int(6)&3], OnUpdate: actions[row.int(7)&3], Disabled: row.is(8),
		})
	}
	key := &(*keys)[len(*keys)-1]
	key.Columns, key.TargetColumns = append(key.Columns, column.Name), append(key.TargetColumns, row.text(5))
}

func (l *loader) readTrigger(row cells) {
	object := l.objects[row.int(0)]
	if object == nil {
		return
	}
	trigger := catalog.Trigger{Name: row.text(2), Disabled: row.is(3), Events: "AFTER"}
	if row.is(4) {
		trigger.Events = "INSTEAD OF"
	}
	l.triggers[row.int(1)] = place{object.Object, len(object.Triggers)}
	object.Triggers = append(object.Triggers, trigger)
}

func (l *loader) readEvent(row cells) {
	if trigger := l.trigger(row.int(0)); trigger != nil {
		if trigger.Events != "AFTER" && trigger.Events != "INSTEAD OF" {
			trigger.Events += ","
		}
		trigger.Events += " " + row.text(1)
	}
}

func (l *loader) readDefinition(row cells) {
	if object := l.objects[row.int(0)]; object != nil {
		object.Definition = l.definitionText(row[1])
	} else if trigger := l.trigger(row.int(0)); trigger != nil {
		trigger.Definition = l.definitionText(row[1])
	}
}

func (l *loader) readParameter(row cells) {
	object := l.objects[row.int(0)]
	if object == nil {
		return
	}
	parameter := catalog.Parameter{Name: row.text(2), Type: l.typeOf(row[3:]), Output: row.is(8)}
	if row.int(1) == 0 {
		object.Returns = parameter.Type
		return
	}
	if base := parameter.Type.Base; base == value.Unknown || base == value.CLR {
		parameter.TypeName = l.types[row.int(3)].name
	}
	object.Parameters = append(object.Parameters, parameter)
}

func (l *loader) readRowCount(row cells) {
	if object := l.objects[row.int(0)]; object != nil && object.Kind == catalog.Table {
		object.RowCount = row.int(1)
	}
}

func (l *loader) readProperty(row cells) {
	object, column := l.objects[row.int(0)], l.column(row)
	switch {
	case !strings.EqualFold(row.text(2), "MS_Description"):
		l.readLabel(row)
	case column != nil:
		column.Description = row.text(3)
	case object != nil && row.int(1) == 0:
		object.Description = row.text(3)
	}
}

func (l *loader) readLabel(row cells) {
	if column := l.column(row); column != nil {
		column.Sensitive = true
	}
}

func (l *loader) readUse(row cells) {
	l.tracksUses = true
	used := catalog.Reference{Server: row.text(1), Database: row.text(2), Schema: row.text(3), Name: row.text(4)}
	if object := l.objects[row.int(0)]; object != nil {
		object.Uses = append(object.Uses, used)
	} else if trigger := l.trigger(row.int(0)); trigger != nil {
		trigger.Uses = append(trigger.Uses, used)
	}
}
