package engine

import (
	"context"

	"sqltoai/engine/privacy/rules"
)

type ruleCache struct{}

func (e *Engine) ruleSet(context.Context) (*rules.Set, error) {
	own, err := e.cfg.CurrentRules()
	return rules.New(own, nil), err
}
