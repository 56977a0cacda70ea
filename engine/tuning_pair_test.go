package engine

import (
	"context"
	"log/slog"
	"testing"

	"sqltoai/engine/bind/bindtest"
	"sqltoai/engine/catalog"
	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/privacy/rules"
	"sqltoai/engine/tuning"
)

func TestAQueryInClearIsCheckedWhenItMeetsAMaskedOne(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	cfg := config.Default(t.TempDir())
	cfg.Databases = []config.Database{{Name: "Masked", Level: config.Anonymized}, {Name: "Open", Level: config.ReadOnly}}
	e := Open(cfg)
	for _, listed := range cfg.Databases {
		source := schemaOnly{objects: []*catalog.Object{bindtest.Table("T", "Name nvarchar(40)")}}
		e.databases[listed.Name] = &database{Database: listed, backend: source, cache: catalog.NewCache(source, cfg.CacheTTL)}
	}
	const masked, stored, computed = "SELECT Name FROM Masked.dbo.T", "SELECT Name FROM T", "SELECT LEFT(Name, 3) FROM T"
	for _, order := range [][2]string{{masked, stored}, {stored, masked}} {
		p, err := e.preparePair(t.Context(), PairRequest{Database: "Open", A: order[0], B: order[1]})
		if err != nil || p.outputs[0].Treatment != rules.Masked || !p.sides[0].approved.Sensitive() || !p.sides[1].approved.Sensitive() {
			t.Errorf("%q: %+v, %v", order, p, err)
		}
	}
	if _, err := e.preparePair(t.Context(), PairRequest{Database: "Open", A: computed, B: masked}); !fault.Is(err, fault.WouldReveal) {
		t.Errorf("computed text met masked text: %v", err)
	}
	if p, err := e.preparePair(t.Context(), PairRequest{Database: "Open", A: computed, B: stored}); err != nil || p.sides[0].approved.Sensitive() {
		t.Errorf("two queries in clear: %+v, %v", p, err)
	}
}

type workloadSpy struct {
	schemaOnly
	known *tuning.Names
}

func (s workloadSpy) Workload(_ context.Context, request tuning.WorkloadRequest) (tuning.Workload, error) {
	*s.known = request.Known
	return tuning.Workload{}, nil
}

func TestTopQueriesShowOnlyKnownNamesOnAServerWithMaskedData(t *testing.T) {
	for other, hidden := range map[config.Level]bool{config.SchemaOnly: true, config.Anonymized: true, config.ReadOnly: false} {
		cfg := config.Default(t.TempDir())
		cfg.Databases = []config.Database{{Name: "Open", Level: config.ReadOnly}, {Name: "Other", Level: other}}
		e := Open(cfg)
		var known tuning.Names
		source := workloadSpy{schemaOnly{objects: []*catalog.Object{bindtest.Table("T", "Name nvarchar(40)")}}, &known}
		e.databases["Open"] = &database{Database: cfg.Databases[0], backend: source, cache: catalog.NewCache(source, cfg.CacheTTL)}
		if _, err := e.TopQueries(t.Context(), "Open", tuning.WorkloadRequest{}); err != nil || (known != nil) != hidden || known["name"] != hidden {
			t.Errorf("beside %s: %v, %v", other, known, err)
		}
	}
}
