package contract

import (
	"slices"
	"strings"
	"testing"

	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

// serverFixture adds what only a server has.
var serverFixture = []string{
	`CREATE SCHEMA sales`,
	`CREATE SCHEMA vacant`,
	`CREATE TYPE dbo.Code FROM varchar(11)`,
	`CREATE TABLE sales.Parts (Id int IDENTITY, Gone int, Code dbo.Code, Notes nvarchar(max), Qty int CONSTRAINT Positive CHECK (Qty > 0), Twice AS Qty * 2)`,
	`ALTER TABLE sales.Parts DROP COLUMN Gone`,
	`CREATE TRIGGER sales.Watch ON sales.Parts AFTER INSERT, DELETE AS SELECT 1 FROM dbo.Digits WHERE 1 = 0`,
	`CREATE PROCEDURE sales.Restock @id int, @left decimal(9,3) OUTPUT AS SET @left = @id`,
	`CREATE FUNCTION sales.Doubled (@n int) RETURNS bigint AS BEGIN RETURN @n * 2 END`,
	`CREATE FUNCTION sales.Above (@n int) RETURNS TABLE AS RETURN SELECT D FROM dbo.Digits WHERE D > @n`,
	`EXEC sp_addextendedproperty 'MS_Description', N'What we sell', 'SCHEMA', 'sales', 'TABLE', 'Parts'`,
	`EXEC sp_addextendedproperty 'MS_Description', N'Pieces', 'SCHEMA', 'sales', 'TABLE', 'Parts', 'COLUMN', 'Qty'`,
	`EXEC sp_addextendedproperty 'sys_sensitivity_label_name', N'Confidential', 'SCHEMA', 'dbo', 'TABLE', 'Makers', 'COLUMN', 'Code'`,
}

// Each value comes back exactly as it is spelled, from a cast and from a parameter.
func TestServerTypes(t *testing.T) {
	s := liveSubject(t)
	for declaration, spelling := range map[string]string{
		"uniqueidentifier":  "00112233-4455-6677-8899-AABBCCDDEEFF",
		"money":             "-922337203685477.5807",
		"smallmoney":        "0.0001",
		"decimal(38,9)":     "12345678901234567890.123456789",
		"tinyint":           "255",
		"real":              "0.1",
		"datetimeoffset(6)": "2024-03-01T10:00:00.123456+05:30",
		"datetime2(6)":      "9999-12-31T23:59:59.999999",
		"smalldatetime":     "2024-03-01T10:00:00",
		"time(3)":           "10:00:00.5",
		"varchar(10)":       "Größe €",
		"nvarchar(max)":     strings.Repeat("ß😀", 5000),
		"xml":               "<a>ü</a>",
	} {
		cast := s.query(t, "SELECT CAST(N'"+spelling+"' AS "+declaration+"), CAST(NULL AS "+declaration+")")
		parameter := typed(t, declaration, value.OfSpelling(spelling))
		passed := s.query(t, "SELECT @p, NULL", parameter)
		for _, table := range []*value.Table{cast, passed} {
			if got := spell(table.Rows); got != spelling+"|NULL" || table.Columns[0].Type.Base != parameter.Type.Base {
				t.Errorf("%s: got %.60s as %s", declaration, got, table.Columns[0].Type)
			}
		}
	}
}

func TestServerReadsRunInATransactionThatEnds(t *testing.T) {
	s := liveSubject(t)
	for range 2 {
		same(t, "open transactions and lock timeout", spell(s.query(t, "SELECT @@TRANCOUNT, @@LOCK_TIMEOUT").Rows), "1|5000")
		if err := s.Query(t.Context(), s.approve(t, "SELECT 1 / @p", typed(t, "int", value.OfInt(0))), new(value.Table)); err == nil {
			t.Error("a division by zero passed")
		}
	}
}

func TestServerJSONIsOneValue(t *testing.T) {
	table := liveSubject(t).query(t, "SELECT 1 AS n FROM Digits a, Digits b, Digits c FOR JSON PATH")
	if len(table.Rows) != 1 || strings.Count(table.Rows[0][0].String(), `"n"`) != 1000 {
		t.Errorf("%d rows: %.60s", len(table.Rows), spell(table.Rows))
	}
}

func TestServerCatalog(t *testing.T) {
	s := liveSubject(t)
	parts := s.object(t, "sales", "Parts")
	id, quantity, twice := parts.Column("Id"), parts.Column("Qty"), parts.Column("Twice")
	same(t, "types", []any{parts.Column("Code").Type, parts.Column("Notes").Type}, "[varchar(11) nvarchar(max)]")
	same(t, "descriptions", []any{parts.Description, quantity.Description}, "[What we sell Pieces]")
	same(t, "identity and formula", []any{id.Identity, twice.Computed, strings.Contains(twice.Expression, "*")}, "[true true true]")
	same(t, "checks and triggers", []any{len(parts.Checks), len(parts.Triggers)}, "[1 1]")
	for _, trigger := range parts.Triggers {
		same(t, "trigger", []any{trigger.Name, trigger.Events, strings.Contains(trigger.Definition, "Digits")}, "[Watch AFTER INSERT, DELETE true]")
	}
	same(t, "label", s.object(t, "dbo", "Makers").Column("Code").Sensitive, "true")
	same(t, "procedure", s.object(t, "sales", "Restock").Parameters[0], "{@id int  false}")
	same(t, "output parameter", s.object(t, "sales", "Restock").Parameters[1].Output, "true")
	same(t, "functions", []any{s.object(t, "sales", "Doubled").Kind, s.object(t, "sales", "Above").Kind}, "[scalar function inline function]")

	all, _ := s.schemas.All(t.Context())
	same(t, "schemas", []any{all.DefaultSchema, all.Schemas}, "[dbo [dbo sales vacant]]")
	untracked := slices.ContainsFunc(all.Gaps, func(gap catalog.Gap) bool { return gap.Part == catalog.Dependencies })
	if uses := s.object(t, "dbo", "Cheap").Uses; !untracked {
		same(t, "what the view uses", uses, "[dbo.Parts]")
	}
}

func TestServerSystemViewsAreFoundByName(t *testing.T) {
	named, err := liveSubject(t).LoadNamed(t.Context(), "Tables")
	if err != nil {
		t.Fatal(err)
	}
	if view := catalog.New(named).Find("sys", "tables"); view == nil || !view.System || view.Column("object_id") == nil {
		t.Errorf("got %+v", view)
	}
}
