package mcpserver

import (
	"bytes"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// toolResult is the part of mcp.CallToolResult that we use. The library's own marshallers nest, and each level
// scans the whole text again, which triples the cost of a large reply.
type toolResult struct {
	Meta       *mcp.Meta      `json:"_meta,omitempty"`
	ResultType mcp.ResultType `json:"resultType,omitempty"`
	Content    []textBlock    `json:"content"`
	IsError    bool           `json:"isError,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// encode returns the reply to the request with this id, which stays as the client spelled it. One of result and
// failure is set.
func encode(id json.RawMessage, result any, failure *mcp.JSONRPCErrorDetails) ([]byte, error) {
	if called, ok := result.(*mcp.CallToolResult); ok {
		plain := toolResult{Meta: called.Meta, ResultType: called.ResultType, IsError: called.IsError}
		for _, block := range called.Content {
			plain.Content = append(plain.Content, textBlock{"text", block.(mcp.TextContent).Text})
		}
		result = plain
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		JSONRPC string                   `json:"jsonrpc"`
		ID      json.RawMessage          `json:"id"`
		Result  any                      `json:"result,omitempty"`
		Error   *mcp.JSONRPCErrorDetails `json:"error,omitempty"`
	}{mcp.JSONRPC_VERSION, id, result, failure})
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
