package tools

import (
	"fmt"
	"strings"
	"testing"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/enginetest"
	"sqltoai/engine/fault"
)

func points(t *testing.T, level config.Level, treatment string) *engine.Engine {
	return enginetest.SQLite(t, level, `CREATE TABLE Points (Id INT, V VECTOR(2), Packed BLOB, Loose TEXT);
		INSERT INTO Points VALUES (1, '[3, 4]', x'0000803f00000000', '[1]'), (2, '[1.0,0.0]', x'0000004000000000', NULL), (3, NULL, NULL, NULL), (4, '[-2e0,0]', NULL, NULL)`,
		"[[anonymizer.rules]]\ntable = 'Points'\ncolumn = 'V'\ntreatment = '"+treatment+"'")
}

func nearest(column, more string) string {
	return `{"object_name":"Points","column":"` + column + `","columns":["Id"],` + more + `}`
}

func TestVectorSearch(t *testing.T) {
	e := points(t, config.ReadOnly, "masked")
	for arguments, want := range map[string]string{
		nearest("V", `"embedding":[1,0]`):                      "[[2 0] [1 0.4] [4 2]]",
		nearest("V", `"embedding":[0,0],"metric":"l2"`):        "[[2 1] [4 2] [1 5]]",
		nearest("V", `"embedding":[1,1],"metric":"dot","k":2`): "[[1 -7] [2 -1]]",
		nearest("Packed", `"embedding":[2,0],"metric":"l2"`):   "[[2 0] [1 1]]",
	} {
		if got := mustRows(t, e, "sql_vector_search", arguments); fmt.Sprint(got.Rows) != want {
			t.Errorf("%s: %v", arguments, got.Rows)
		}
	}
	for arguments, want := range map[string]string{
		nearest("V", `"embedding":[1,0,0]`):    "has 3 dimensions, and the column V has 2",
		nearest("Loose", `"embedding":[1,0]`):  "dimensions 1 and 2 do not match",
		nearest("V", `"embedding":[0,0]`):      "no direction",
		nearest("V", `"embedding":[1e300,0]`):  "32-bit",
		nearest("Id", `"embedding":[1]`):       "of type int",
		nearest("Vector", `"embedding":[1,0]`): "no column",
	} {
		if _, err := callRows(t, e, "sql_vector_search", arguments); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

func TestVectorSearchObeysMasking(t *testing.T) {
	arguments := nearest("V", `"embedding":[1,0]`)
	if _, err := callRows(t, points(t, config.Anonymized, "masked"), "sql_vector_search", arguments); !fault.Is(err, fault.WouldReveal) {
		t.Errorf("masked: %v", err)
	}
	for treatment, want := range map[string]string{"filterable": "[[2] [1] [4]]", "visible": "[[2 0] [1 0.4] [4 2]]"} {
		if got := mustRows(t, points(t, config.Anonymized, treatment), "sql_vector_search", arguments); fmt.Sprint(got.Rows) != want {
			t.Errorf("%s: %v", treatment, got.Rows)
		}
	}
}
