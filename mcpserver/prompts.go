package mcpserver

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"sqltoai/engine/fault"
	"sqltoai/engine/spell"
	"sqltoai/engine/tools"
)

func (s *Server) addPrompts() {
	for _, prompt := range tools.Prompts() {
		described := mcp.Prompt{Name: prompt.Name, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			described.Arguments = append(described.Arguments,
				mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: argument.Required})
		}
		s.protocol.AddPrompt(described, s.promptHandler(prompt))
	}
}

func (s *Server) promptHandler(prompt tools.Prompt) server.PromptHandlerFunc {
	return func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		given := request.Params.Arguments
		var names []string
		for _, argument := range prompt.Arguments {
			names = append(names, argument.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(given)) {
			if !slices.Contains(names, name) {
				return nil, fault.New(fault.BadArgument, "There is no argument %.80q. %s", name, spell.Hint(name, names))
			}
		}
		for _, argument := range prompt.Arguments {
			if argument.Required && strings.TrimSpace(given[argument.Name]) == "" {
				return nil, fault.New(fault.BadArgument, "The argument %s is required.", argument.Name)
			}
		}
		text := prompt.Text(given)
		if limit := s.Config.Results.MaxInlineBytes; len(text) > limit { // a query that was cut would be another query
			return nil, fault.New(fault.OverLimit, "With these arguments the prompt takes %d bytes, and max_inline_bytes under [results] is %d. "+
				"Shorten them, or raise it.", len(text), limit)
		}
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))
		return mcp.NewGetPromptResult(prompt.Description, []mcp.PromptMessage{message}), nil
	}
}
