package mcpserver

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"sqltoai/engine/fault"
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
