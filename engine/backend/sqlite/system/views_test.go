package system

import (
	"testing"

	"sqltoai/engine/backend/sqlite/translate"
	"sqltoai/engine/catalog/catalogtest"
)

func TestEveryViewFitsItsTableAndHasEveryCell(t *testing.T) {
	all := catalogtest.Generate(20, true)
	d := New("Test", all)
	for name, v := range views() {
		if len(v.fields) > translate.SystemWidth {
			t.Errorf("%s has %d columns", name, len(v.fields))
		}
		table := d.Table(name)
		for row := range table.Len() {
			for column, f := range v.fields {
				if cell := table.Cell(row, column); cell.S != "" && !f.t.IsText() {
					t.Errorf("%s.%s is %s and holds a text", name, f.name, f.t)
				}
			}
		}
	}
}
