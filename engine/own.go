package engine

import (
	"context"

	"sqltoai/engine/bind"
	"sqltoai/engine/config"
	"sqltoai/engine/guard"
	"sqltoai/engine/privacy"
	"sqltoai/engine/value"
)

// openConnection returns the database of one of the configuration's further connections. It is for queryOwn alone.
func (e *Engine) openConnection(connection *config.Connection) *database {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.own[connection] == nil {
		e.own[connection] = e.open(config.Database{Name: connection.Database}, connection)
	}
	return e.own[connection]
}

// queryOwn runs a read that the owner or we wrote, and gives its rows to sink unmasked. It passes the guard, but no
// access level. Its errors quote no data. No caller's text may reach it, and no value of a masked column may leave it.
func (e *Engine) queryOwn(ctx context.Context, db *database, sql string, parameters []value.Parameter, sink value.Sink) error {
	query, err := guard.Check(sql)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, e.cfg.Query.Timeout)
	defer cancel()
	var bound *bind.Bound
	if db.File != "" {
		if bound, err = bind.Bind(query.Script(), parameters, db.Name, e.resolver(ctx, db)); err != nil {
			return err
		}
	}
	return db.backend.Query(ctx, privacy.Own(query, bound, parameters), sink)
}
