package engine

import (
	"context"
	"strings"
	"time"

	"sqltoai/engine/ask"
	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/trail"
)

// maxQuestionBytes is far above any question, and far below a pasted table.
const maxQuestionBytes = 8000

// AskMethod is the method of the trail's records of what went to the model's provider.
const AskMethod = "ask/provider"

// Answer is a model's query for a question. It has passed the checks of Validate, and has not run.
type Answer struct {
	ask.Answer
	Notices []string
}

// Ask has the configured model write a query. Its provider gets the question, the part of the schema that the
// question's words find, and the reason if its query is refused. All of that is recorded in the trail.
func (e *Engine) Ask(ctx context.Context, database, question string) (*Answer, error) {
	db, err := e.Allowed(database, config.SchemaOnly)
	switch {
	case err != nil:
		return nil, err
	case e.cfg.Ask == nil:
		return nil, fault.New(fault.BadArgument, "Questions need an [ask] section in the configuration.")
	case strings.TrimSpace(question) == "":
		return nil, fault.New(fault.BadArgument, "The question is empty.")
	case len(question) > maxQuestionBytes:
		return nil, fault.New(fault.OverLimit, "The question is %d bytes long, and the limit is %d. Shorten it.", len(question), maxQuestionBytes)
	}
	records := trail.Open(e.cfg.Logging)
	defer records.Close()
	provider, err := ask.New(*e.cfg.Ask, func(request string) (func(string, bool) error, error) {
		entry := trail.Entry{
			Time: time.Now(), Method: AskMethod, Tool: "sql_ask", Args: request,
			Client: "model provider", Database: db.Name, Level: db.Level.String(),
		}
		return func(response string, success bool) error {
			entry.Response, entry.Success = response, success
			return records.Record(entry)
		}, records.Announce(&entry)
	})
	if err != nil {
		return nil, err
	}
	schema, err := e.relevantSchema(ctx, db, question)
	if err != nil {
		return nil, err
	}
	answer := &Answer{}
	answer.Answer, err = provider.Ask(ctx, schema, question, func(sql string) error {
		validation, err := e.Validate(ctx, Request{Database: db.Name, SQL: sql})
		if err == nil {
			answer.Notices = validation.Warnings
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
