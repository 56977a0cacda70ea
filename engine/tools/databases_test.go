package tools

import (
	"encoding/json"
	"slices"
	"testing"

	"sqltoai/engine/config"
)

func TestDatabaseTools(t *testing.T) {
	e := engineListing(t, config.Database{Name: "Erp", Level: config.Anonymized}, config.Database{Name: "R&D", Level: config.SchemaOnly})
	for _, c := range []struct {
		tool      *Tool
		arguments string
		want      []string
	}{
		{listDatabasesTool(), ``, []string{"schema_only: R&D\nread_only_anonymized: Erp", `["Erp","R&D"]`}},
		{searchDatabasesTool(), `{"search_term":"ER"}`, []string{"read_only_anonymized: Erp", `["Erp"]`}},
		{searchDatabasesTool(), `{"search_term":"master"}`, []string{`[]`}},
	} {
		if reply, err := c.tool.Call(t.Context(), e, json.RawMessage(c.arguments), Caller{}); err != nil || !slices.Equal(reply.Blocks(), c.want) {
			t.Errorf("%s gave %q, %v", c.arguments, reply.Blocks(), err)
		}
	}
}
