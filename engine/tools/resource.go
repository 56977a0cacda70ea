package tools

import (
	"context"

	"sqltoai/engine"
)

// Resource is a family of documents about the schema, which a client reads by address.
type Resource struct {
	// URITemplate has variables in braces, such as db://{database}/table/{schema}.{table}. A variable matches any
	// text without a slash; where a dot could end either of two, join them again to get the whole name.
	URITemplate       string
	Name, Description string
	// Read gets the template's variables, percent-decoded. The reply is Markdown.
	Read func(ctx context.Context, e *engine.Engine, variables map[string]string) (Reply, error)
}

// Call reads the resource under the same guards as Tool.Call.
func (r Resource) Call(ctx context.Context, e *engine.Engine, variables map[string]string, caller Caller) (Reply, error) {
	return guarded(ctx, Spec{Name: r.Name}, caller, func(ctx context.Context, reply *Reply) (err error) {
		*reply, err = r.Read(ctx, e, variables)
		reply.locate(e.Config(), e.NameOrOnly(variables["database"]))
		return err
	})
}

// Prompt is a ready request that a user picks in their client.
type Prompt struct {
	Name, Description string
	Arguments         []PromptArgument
	// Text returns the user's message. Required arguments are present, and no unknown one is.
	Text func(arguments map[string]string) string
}

// PromptArgument is a blank in a prompt.
type PromptArgument struct {
	Name, Description string
	Required          bool
}
