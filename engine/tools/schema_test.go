package tools

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/enginetest"
)

const shopScript = `
CREATE TABLE Customer (CustomerId INTEGER PRIMARY KEY, Email NVARCHAR(60), Tier VARCHAR(9) DEFAULT 'new' CHECK (Tier IN ('new', 'gold')), CreatedAt DATETIME);
CREATE TABLE Sale (SaleId INTEGER PRIMARY KEY, CustomerId INT REFERENCES Customer ON DELETE CASCADE, Total DECIMAL(9,2), ShopCode CHAR(3));
CREATE TABLE Shop (Code CHAR(3) PRIMARY KEY, Kst INT);
CREATE TABLE Budget (Nr INT PRIMARY KEY);
CREATE INDEX IX_Sale ON Sale (CustomerId, Total DESC) WHERE Total > 0;
CREATE VIEW Card AS SELECT CustomerId, Email AS Handle FROM Customer;
CREATE TRIGGER Booked AFTER INSERT ON Sale BEGIN UPDATE Shop SET Kst = 1; END;
CREATE TABLE "a]b | <c> $Größe 顧客" ("x|y" INT, "Rabatt _" INT);
CREATE TABLE "Sales 2020.old" (n INT);
CREATE TABLE "A$Customer" (No_ NVARCHAR(20) PRIMARY KEY);
CREATE TABLE "B$Customer" (No_ NVARCHAR(20) PRIMARY KEY);
CREATE TABLE "A$Sales Line" ("Sell-to Customer No_" NVARCHAR(20), Payer NVARCHAR(20));
CREATE TABLE "B$Sales Line" ("Sell-to Customer No_" NVARCHAR(20), Payer NVARCHAR(20));
CREATE TABLE Docs (TableName NVARCHAR(99), ColumnName NVARCHAR(99), Description NVARCHAR(99));
INSERT INTO Docs VALUES ('shop', NULL, 'Branch offices'), ('Shop', 'KST', 'Cost centre'), ('Sales Line', 'Payer', 'Debtor');
`

// answerOf returns a schema tool's reply or error as text. The arguments are names and values in turn.
func answerOf(t testing.TB, e *engine.Engine, inlineBytes int, name string, arguments ...string) (notices, data string) {
	tool, err := Find(name, All())
	if err != nil {
		t.Fatal(err)
	}
	object := map[string]string{}
	for pair := range slices.Chunk(arguments, 2) {
		object[pair[0]] = pair[1]
	}
	raw, _ := json.Marshal(object)
	reply, err := tool.Call(t.Context(), e, raw, Caller{InlineBytes: inlineBytes})
	if err != nil {
		return "", err.Error()
	}
	return strings.Join(reply.Notices, "\n"), reply.Data
}

// expectAnswers runs lines of the form "tool name=value;name=value => wanted ;; !unwanted".
func expectAnswers(t *testing.T, e *engine.Engine, cases string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		call, wanted, _ := strings.Cut(strings.TrimSpace(line), " => ")
		name, arguments, _ := strings.Cut(call, " ")
		notices, data := answerOf(t, e, 0, name, strings.FieldsFunc(arguments, func(r rune) bool { return r == '=' || r == ';' })...)
		for want := range strings.SplitSeq(wanted, " ;; ") {
			if want, absent := strings.CutPrefix(want, "!"); strings.Contains(notices+"\n"+data, want) == absent {
				t.Errorf("%s: wrong about %q in\n%s\n%s", call, want, notices, data)
			}
		}
	}
}

func TestSchemaTools(t *testing.T) {
	expectAnswers(t, enginetest.SQLite(t, config.Anonymized, shopScript, `
[[anonymizer.rules]]
column = "Tier"
treatment = "filterable"`), `
sql_list_schemas => | dbo | 11 | 1 | ;; A$
sql_list_tables table_pattern=s* => dbo.Sale | ;; dbo.[A$Sales Line] ;; !Customer
sql_list_tables table_pattern=[dbo].[Shop] => dbo.Shop ;; !Sale
sql_list_tables schema=dob => 0103 ;; dbo
sql_search_objects search_term=custmer;object_type=USER_TABLE, views => dbo.Customer | ;; also in B ;; with a typo ;; !column |
sql_search_objects search_term=shop;object_type=trigger => Booked on dbo.Sale ;; definition
sql_search_objects search_term=shop;detail_level=full => Kst int
sql_search_objects search_term=shop;object_type=tabel => 0001 ;; object_type
sql_search_columns search_term=customer id;table_pattern=sale => FK to dbo.Customer.CustomerId ;; !Card
sql_get_schema object_name=[dbo].[customer] => | Email | nvarchar(60) | Yes |  | Yes | ;; Yes (searchable) ;; | PK | No |
sql_get_schema object_name=Card => | Handle | nvarchar(60) | Yes |  | Yes | ;; CREATE VIEW
sql_get_schema object_name=Card;detail_level=names => CustomerId, Handle ;; !CREATE VIEW
sql_get_schema object_name=Custmer => 0103 ;; nearest are: dbo.Customer
sql_get_schema object_name=Sales Line => 0103 ;; dbo.[A$Sales Line], dbo.[B$Sales Line]
sql_get_schema object_name=dbo.Sale.Total => is a column
sql_get_schema object_name=Other.dbo.Sale => 0103 ;; "database"
sql_get_schema object_name=\ => 0103
sql_get_schema object_name=a]b | <c> $größe 顧客 => # dbo.[a]]b \| \<c> $Größe 顧客] ;; | [x\|y] | int
sql_get_schema object_name=dbo.[a]]b \| \<c> $Größe 顧客] => [Rabatt \_]
sql_get_schema object_name=Sales 2020.old => | n | int
sql_get_schema object_name=dbo.A$Sales Line => Payer
sql_get_schema_foreign_keys object_name=Customer => Inbound ;; dbo.Sale (CustomerId) ;; ON DELETE CASCADE
sql_get_schema_indexes object_name=Sale => CustomerId ASC, Total DESC ;; Total > 0
sql_get_schema_indexes object_name=Booked => 0110
sql_get_schema_constraints object_name=Customer => default ;; 'gold'
sql_get_trigger_definition object_name=Sale;trigger_name=dbo.booked => UPDATE Shop
sql_get_trigger_definition object_name=Sale;trigger_name=x => 0103 ;; Booked
sql_get_object_references object_name=Shop => dbo.Sale (table, in the trigger Booked)
sql_get_object_references object_name=Card => dbo.Customer (table)
sql_get_object_references object_name=Booked => 0108
sql_get_routine_parameters object_name=Sale => 0109
sql_get_table_profile object_name=Customer => flags: Tier ;; audit columns: CreatedAt ;; 1 foreign key: dbo.Sale
sql_find_relationships from=Customer;to=Sale => high ;; JOIN dbo.Sale s ON s.CustomerId = c.CustomerId -- to many ;; !inferred
sql_find_relationships from=Customer;to=Shop => 2 joins, medium ;; s2.Code = s.ShopCode
sql_find_relationships from=Customer;to=Shop;include_inferred=false => No path ;; include_inferred
sql_find_relationships from=Customer;to=Shop;max_depth=1 => No path ;; max_depth
sql_find_relationships from=Customer;max_depth=2;include_inferred=true => JOIN dbo.Shop ;; !Card
sql_find_relationships from=B$Sales Line;to=Customer => JOIN dbo.B$Customer c ON c.No_ = sl.[Sell-to Customer No_] ;; !A$
sql_dump_schema table_pattern=Sale => CREATE TABLE dbo.Sale ;; REFERENCES dbo.Customer ;; !TABLE dbo.Shop
sql_dump_schema cursor=x => 0001`)
}

func TestOwnersRelationshipsCountAsDeclared(t *testing.T) {
	entry := "[[relationships]]\nfrom_table = %q\nfrom_columns = [%q]\nto_table = %q\nto_columns = [%q]\n"
	settings := fmt.Sprintf(entry, "dbo.shop", "kst", "Budget", "Nr") + fmt.Sprintf(entry, "Sales Line", "Payer", "Customer", "No_") +
		fmt.Sprintf(entry, "Sale", "Gone", "Budget", "Nr")
	expectAnswers(t, enginetest.SQLite(t, config.SchemaOnly, shopScript, settings), `
sql_find_relationships from=Shop;to=Budget => high ;; b.Nr = s.Kst ;; declared by the owner ;; dbo.Sale has no column Gone
sql_find_relationships from=B$Sales Line => B$Customer c ON c.No_ = sl.Payer ;; !A$`)
}

func TestOwnersDescriptions(t *testing.T) {
	for settings, cases := range map[string]string{
		`table_query = "SELECT Description AS d FROM Docs WHERE TableName = @TableName AND ColumnName IS NULL"
		column_query = "SELECT Description, ColumnName FROM Docs WHERE TableName = @tablename"`: `
			sql_get_schema object_name=Shop => Branch offices ;; Cost centre ;; !missing
			sql_get_schema object_name=Sale => !Description`,
		`table_query = "SELECT TableName, Description FROM Docs WHERE ColumnName IS NULL"
		column_query = "SELECT TableName, ColumnName, Description FROM Docs"`: `
			sql_get_schema object_name=Shop => Branch offices ;; Cost centre
			sql_get_schema object_name=A$Sales Line => Debtor
			sql_list_tables => Branch offices
			sql_search_objects search_term=branches => dbo.Shop
			sql_search_columns search_term=cost centre => Kst ;; description: Cost centre`,
		`table_query = "SELECT Description FROM Docs"`: `
			sql_search_objects search_term=shop => dbo.Shop ;; must also return: TableName`,
		`table_query = "SELECT Description FROM Gone WHERE TableName = @TableName"`: `
			sql_get_schema object_name=Shop => | Kst | ;; [metadata] are missing
			sql_get_schema object_name=Shop => | Kst | ;; [metadata] are missing`,
	} {
		expectAnswers(t, enginetest.SQLite(t, config.SchemaOnly, shopScript, "[metadata]\n"+settings), cases)
	}
}

func TestEverySchemaToolPagesWithinTheInlineSize(t *testing.T) {
	script, columns := "", "Id INTEGER PRIMARY KEY"
	for i := range 60 {
		columns += fmt.Sprintf(", Field%d INT DEFAULT %[1]d", i)
		script += fmt.Sprintf("CREATE TABLE Child%d (HubId INT REFERENCES Hub); CREATE INDEX IX%[1]d ON Hub (Field%[1]d);", i)
	}
	script = "CREATE TABLE Hub (" + columns + ");" + script + "CREATE VIEW Long AS SELECT 1 AS n" + strings.Repeat(" -- Zeile ä\n", 300) + " FROM Hub;"
	e := enginetest.SQLite(t, config.ReadOnly, script, "")
	cursor := regexp.MustCompile(`cursor "(.*)"`)
	for _, call := range [][]string{
		{"sql_list_tables"}, {"sql_dump_schema"}, {"sql_search_objects", "search_term", "child", "max_results", "999"},
		{"sql_search_columns", "search_term", "field", "max_results", "999"}, {"sql_get_schema", "object_name", "Long"},
		{"sql_get_schema", "object_name", "Hub", "detail_level", "full"}, {"sql_get_schema_foreign_keys", "object_name", "Hub"},
		{"sql_get_schema_indexes", "object_name", "Hub"}, {"sql_get_schema_constraints", "object_name", "Hub"},
		{"sql_get_object_references", "object_name", "Hub"}, {"sql_get_table_profile", "object_name", "Hub"}, {"sql_find_relationships", "from", "Hub"},
	} {
		_, whole := answerOf(t, e, 0, call[0], call[1:]...)
		paged, pages := "", 0
		for next := []string{"", ""}; next != nil; pages++ {
			notices, data := answerOf(t, e, 1024, call[0], append(call[1:], "cursor", next[1])...)
			if strings.Contains(notices, "cut short") || len(notices)+len(data) > 1024 {
				t.Fatalf("%q: %s", call, notices)
			}
			paged, next = paged+data, cursor.FindStringSubmatch(notices)
		}
		for line := range strings.Lines(whole) {
			if line != "\n" && strings.Count(paged, line) < strings.Count(whole, line) {
				t.Fatalf("%q lost %q", call, line)
			}
		}
		if pages < 2 || call[0] == "sql_dump_schema" && paged != whole {
			t.Errorf("%q: %d pages:\n%s", call, pages, paged)
		}
	}
}

func TestResources(t *testing.T) {
	e := enginetest.SQLite(t, config.SchemaOnly, shopScript, "")
	variables := map[string]string{"database": enginetest.Database, "schema": "dbo", "table": "Sales 2020.old", "view": "Card", "name": "Card"}
	for i, want := range []string{"| dbo |", "dbo.Card", "| n | int", "CREATE VIEW", "is for a routine"} {
		if reply, err := Resources()[i].Call(t.Context(), e, variables, Caller{}); !strings.Contains(fmt.Sprint(reply.Data, err), want) {
			t.Errorf("%s: %s, %v", Resources()[i].URITemplate, reply.Data, err)
		}
	}
}

func TestALongResourceNamesTheCallThatGoesOn(t *testing.T) {
	e := enginetest.SQLite(t, config.SchemaOnly, "CREATE VIEW Long AS SELECT 1"+strings.Repeat("\n + 1", 300)+" AS n", "")
	variables := map[string]string{"database": enginetest.Database, "schema": "dbo", "view": "Long"}
	reply, err := Resources()[3].Call(t.Context(), e, variables, Caller{InlineBytes: 1024})
	if want := `To go on, call sql_get_schema with detail_level "full" and cursor "`; !strings.Contains(strings.Join(reply.Notices, ""), want) {
		t.Errorf("%q, %v", reply.Notices, err)
	}
}

func TestPromptsCarryTheirArguments(t *testing.T) {
	for _, prompt := range Prompts() {
		if text := prompt.Text(map[string]string{prompt.Arguments[0].Name: "100%d"}); !strings.Contains(text, ">100%d<") || strings.Contains(text, "<database>") {
			t.Errorf("%s: %s", prompt.Name, text)
		}
	}
	minimal, _ := Choose([]string{"minimal"})
	if text := Instructions(minimal); !strings.Contains(text, "3. sql_execute_query") || strings.Contains(text, "sql_find_relationships") {
		t.Error(text)
	}
}

func TestAViewsExpressionsHaveTheirTypes(t *testing.T) {
	for _, level := range []config.Level{config.Anonymized, config.ReadOnly} {
		e := enginetest.SQLite(t, level, "CREATE TABLE T (n DECIMAL(9,2)); CREATE VIEW V AS SELECT COUNT(*) AS Lines, MAX(n) AS Most FROM T", "")
		expectAnswers(t, e, "sql_get_schema object_name=V => | Lines | int | ;; | Most | decimal(9,2) |")
	}
}
