package mcpserver

import (
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"sqltoai/engine/trail"
)

// connect uses the official SDK, which shares no code with our library.
func connect(t *testing.T, s *Server) *sdk.ClientSession {
	out, in := pipes(t, s)
	client := sdk.NewClient(&sdk.Implementation{Name: "editor", Version: "1"}, nil)
	session := must(client.Connect(t.Context(), &sdk.IOTransport{Reader: in, Writer: out}, nil))
	t.Cleanup(func() { session.Close() })
	return session
}

func TestTheOfficialClientListsAndCalls(t *testing.T) {
	s := demoServer(t, nil)
	session := connect(t, s)
	listed := must(session.ListTools(t.Context(), nil)).Tools
	if len(listed) < 2 || slices.ContainsFunc(listed, func(tool *sdk.Tool) bool { return !tool.Annotations.ReadOnlyHint }) {
		t.Errorf("the demo's tools are %+v", listed)
	}
	result := must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: "sql_search_databases", Arguments: map[string]any{"search_term": "demo"}}))
	if result.IsError || result.StructuredContent != nil || result.Content[len(result.Content)-1].(*sdk.TextContent).Text != `["DemoDB"]` {
		t.Errorf("got %+v", result)
	}
	if !slices.ContainsFunc(recorded(s), func(e trail.Entry) bool {
		return e.Tool == "sql_search_databases" && e.Client == "editor 1" && e.User != ""
	}) {
		t.Errorf("recorded %+v", recorded(s))
	}
}
