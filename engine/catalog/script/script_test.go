package script

import (
	"slices"
	"testing"

	"sqltoai/engine/catalog"
	"sqltoai/engine/catalog/catalogtest"
	"sqltoai/engine/catalog/usage"
)

func TestScriptRunsInOrderAndIsStable(t *testing.T) {
	parent, child := catalogtest.Table("my schema/a]b", "Id int key"), catalogtest.Table("Order", "Id int key", "P int", "Twice int")
	child.Columns[0].Identity, child.Columns[1].Default, child.Columns[1].DefaultName = true, "((0))", "DF"
	child.Columns[2].Computed, child.Columns[2].Expression = true, "(dbo.F(P))+(1)"
	child.Checks = []catalog.Check{{Name: "CK", Expression: "([P]>(0))", Disabled: true}}
	child.Indexes = append(child.Indexes,
		catalog.Index{Name: "IX", Kind: "nonclustered", Keys: []catalog.IndexKey{{Column: "P", Descending: true}}, Includes: []string{"Id"}, Filter: "([P]>(1))"},
		catalog.Index{Name: "V\nDROP", Kind: "vector", Keys: []catalog.IndexKey{{Column: "P"}}})
	child.Triggers = []catalog.Trigger{{Name: "Hidden"}}
	catalogtest.Refer(child, parent, "P")
	child.ForeignKeys[0].OnDelete = "CASCADE"
	objects := []*catalog.Object{parent, child,
		{Schema: "dbo", Name: "A", Kind: catalog.View, Definition: "CREATE VIEW A AS SELECT * FROM B\r\n"},
		{Schema: "dbo", Name: "B", Kind: catalog.View, Definition: "CREATE VIEW B AS SELECT 1 n -- end"},
		{Schema: "dbo", Name: "F", Kind: catalog.ScalarFunction, Definition: "CREATE FUNCTION F ..."},
	}
	const want = `CREATE SCHEMA [my schema];
GO
CREATE FUNCTION F ...
GO
CREATE TABLE dbo.[Order] (
  Id int IDENTITY NOT NULL,
  P int NULL CONSTRAINT DF DEFAULT ((0)),
  Twice AS ((dbo.F(P))+(1)),
  CONSTRAINT PK_Order PRIMARY KEY CLUSTERED (Id),
  CONSTRAINT CK CHECK ([P]>(0))
);
ALTER TABLE dbo.[Order] NOCHECK CONSTRAINT CK;
CREATE NONCLUSTERED INDEX IX ON dbo.[Order] (P DESC) INCLUDE (Id) WHERE ([P]>(1));
-- Not scripted: vector index [V␊DROP] ON dbo.[Order] (P)
GO
CREATE TABLE [my schema].[a]]b] (
  Id int NOT NULL,
  CONSTRAINT [PK_a]]b] PRIMARY KEY CLUSTERED (Id)
);
GO
CREATE VIEW B AS SELECT 1 n -- end
GO
CREATE VIEW A AS SELECT * FROM B
GO
ALTER TABLE dbo.[Order] ADD CONSTRAINT FK_Order_1 FOREIGN KEY (P) REFERENCES [my schema].[a]]b] (Id) ON DELETE CASCADE;
GO
-- The text of trigger dbo.Hidden cannot be read.
`
	for range 2 {
		c, got := catalogtest.Of(objects...), ""
		s := New(c.Objects, usage.Of(c, ""))
		for i := range s.Len() {
			got += s.Part(i)
		}
		if got != want {
			t.Fatal(got)
		}
		slices.Reverse(objects)
		slices.Reverse(child.Indexes)
	}
}
