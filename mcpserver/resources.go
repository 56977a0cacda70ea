package mcpserver

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"sqltoai/engine/fault"
	"sqltoai/engine/spell"
	"sqltoai/engine/tools"
)

const markdown = "text/markdown"

// addResources also lists, for each database, those that need nothing but its name: many clients ignore templates.
func (s *Server) addResources() {
	for _, resource := range tools.Resources() {
		template := mcp.NewResourceTemplate(resource.URITemplate, resource.Name,
			mcp.WithTemplateDescription(resource.Description), mcp.WithTemplateMIMEType(markdown))
		s.protocol.AddResourceTemplate(template, func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			variables := map[string]string{}
			for name, values := range request.Params.Arguments {
				parts, _ := values.([]string)
				variables[name] = strings.Join(parts, ",")
			}
			return s.read(ctx, resource, variables)
		})
		if strings.Count(resource.URITemplate, "{") != 1 {
			continue
		}
		for _, database := range s.Config.Databases {
			listed := mcp.NewResource(strings.Replace(resource.URITemplate, "{database}", escape(database.Name, ""), 1),
				database.Name+": "+resource.Name, mcp.WithResourceDescription(resource.Description), mcp.WithMIMEType(markdown))
			s.protocol.AddResource(listed, func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
				return s.read(ctx, resource, map[string]string{"database": database.Name})
			})
		}
	}
}

func (s *Server) read(ctx context.Context, resource tools.Resource, variables map[string]string) ([]mcp.ResourceContents, error) {
	if s.Problem != nil {
		return nil, fault.From(s.Problem)
	}
	x := exchangeOf(ctx)
	reply, err := resource.Call(ctx, s.Engine, variables, s.caller(ctx))
	reply.Describe(&x.entry)
	if err != nil {
		return nil, err
	}
	text := strings.Join(reply.Blocks(), "\n\n")
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: x.params.URI, MIMEType: markdown, Text: text}}, nil
}

// escapeURI lets a template match a name as people type it, such as "Cronus AG$Customer".
func escapeURI(_ context.Context, _ any, request *mcp.ReadResourceRequest) {
	if path, ours := strings.CutPrefix(request.Params.URI, "db://"); ours {
		kept := "/%"
		if _, err := url.PathUnescape(path); err != nil { // as in "Line Discount %"
			kept = "/"
		}
		request.Params.URI = "db://" + escape(path, kept)
	}
}

func escape(text, kept string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		if '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || strings.IndexByte("-._~"+kept, c) >= 0 {
			out.WriteByte(c)
		} else {
			fmt.Fprintf(&out, "%%%02X", c)
		}
	}
	return out.String()
}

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
