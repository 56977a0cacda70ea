package system

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"sqltoai/engine/backend/sqlite/eval"
	"sqltoai/engine/catalog"
)

// InformationSchema is the schema of the standard's views. The others are in sys.
const InformationSchema = "INFORMATION_SCHEMA"

// Named returns the system views that have this name in any schema.
func Named(name string) (objects []*catalog.Object) {
	for full, v := range views() {
		schema, own, isView := strings.Cut(full, ".")
		if !isView || !strings.EqualFold(own, name) {
			continue
		}
		object := &catalog.Object{Schema: schema, Name: own, Kind: catalog.View, System: true, RowCount: -1}
		for _, f := range v.fields {
			object.Columns = append(object.Columns, catalog.Column{Name: f.name, Type: f.t, Nullable: true})
		}
		objects = append(objects, object)
	}
	return objects
}

// FollowsData reports whether a view changes with the data, and not only with the schema.
func FollowsData(name string) bool {
	return name == partitions || name == partitionStats || name == properties
}

// Table is the rows of a view, which are computed as they are read. One goroutine uses it at a time.
type Table struct {
	fields  []field
	places  []place
	indexes map[string]map[string][]int // rows, by the columns that were sought and their values' key
}

// Table returns a view, such as "sys.tables". A function, such as "OBJECT_NAME", has its result and then its arguments.
func (d *Database) Table(name string) *Table {
	v := views()[name]
	return &Table{fields: v.fields, places: v.level(d), indexes: map[string]map[string][]int{}}
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.places) }

// Cell returns one value of a row.
func (t *Table) Cell(row, column int) eval.Datum { return t.fields[column].datum(t.places[row]) }

// Seek returns the rows in which some columns equal the values, under the default collation.
func (t *Table) Seek(columns []int, values []eval.Datum) []int {
	name := fmt.Sprint(columns)
	index := t.indexes[name]
	var key []byte
	if index == nil {
		index = map[string][]int{}
		for row := range t.places {
			key = key[:0]
			for _, column := range columns {
				key = appendKey(key, t.Cell(row, column))
			}
			index[string(key)] = append(index[string(key)], row)
		}
		t.indexes[name], key = index, key[:0]
	}
	for _, d := range values {
		key = appendKey(key, d)
	}
	return index[string(key)]
}

func appendKey(key []byte, d eval.Datum) []byte {
	key = append(key, eval.Collation{}.Keys(strings.TrimRight(d.S, " "))...)
	return binary.LittleEndian.AppendUint64(key, math.Float64bits(d.F+float64(d.N)))
}
