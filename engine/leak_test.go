package engine_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sqltoai/engine"
	"sqltoai/engine/config"
	"sqltoai/engine/enginetest"
	"sqltoai/engine/fault"
)

// world is the masked values of one database. Those of the two worlds have the same shapes, order and equalities,
// and equal no constant of the grammar, so by the promise no caller can tell the worlds apart.
type world struct{ names, towns, births, salaries [4]string }

var worlds = [2]world{
	{
		names: [4]string{"Bzqvarkx", "Czqwolmy", "Dzqxenpu", "Bzqvarkx"}, towns: [4]string{"Fzqhaven", "Gzqburgh", "Fzqhaven", "Hzqfield"},
		births: [4]string{"1951-02-03", "1957-04-05", "1962-06-07", "1968-08-09"}, salaries: [4]string{"31337", "34567", "38761", "41233"},
	},
	{
		names: [4]string{"Pxjaumbl", "Rxjeosiv", "Sxjitagh", "Pxjaumbl"}, towns: [4]string{"Txjmouth", "Vxjacres", "Txjmouth", "Wxjplain"},
		births: [4]string{"1983-12-13", "1989-11-15", "1994-10-17", "1999-09-29"}, salaries: [4]string{"72468", "79114", "85550", "98982"},
	},
}

func (w world) script() string {
	script := `CREATE TABLE Person (Id int PRIMARY KEY, Name nvarchar(20), Town nvarchar(20), BirthDate date, Salary int, Code nvarchar(20));
		CREATE VIEW Card AS SELECT Id, Name AS Code, Town, BirthDate, Salary, Town AS Name FROM Person;
		INSERT INTO Person (Id) VALUES (9);`
	for i := range w.names {
		script += fmt.Sprintf("INSERT INTO Person VALUES (%d, '%s', '%s', '%s', %s, 'M%[1]d');", i, w.names[i], w.towns[i], w.births[i], w.salaries[i])
	}
	return script
}

func (w world) markerIn(text string) string {
	for _, values := range [][4]string{w.names, w.towns, w.births} {
		for _, marker := range values {
			if strings.Contains(strings.ToLower(text), strings.ToLower(marker)) {
				return marker
			}
		}
	}
	return ""
}

// grammar maps each symbol to its productions. The first few of each end the recursion.
var grammar = map[byte][]string{
	'E': {
		"Name", "Town", "Code", "Id", "BirthDate", "Salary", "'M'", "''", "NULL", "', '", "60000", "'1975-01-01'",
		"$E + $E", "CONCAT($E, $E)", "CONCAT_WS(' ', $E, $E)", "UPPER($E)", "LOWER($E)", "LTRIM($E)", "COALESCE($E, $E)", "ISNULL($E, $E)",
		"NULLIF($E, $E)", "CASE WHEN $C THEN $E ELSE $E END", "CASE $E WHEN $E THEN 1 ELSE 0 END", "IIF($C, $E, $E)", "IIF($C, 1, 0)",
		"CAST($E AS nvarchar(50))", "CAST($E AS nchar(1))", "TRY_CAST($E AS int)", "CAST($E AS varbinary(50))", "LEFT($E, 1)", "UNICODE($E)",
		"REPLACE($E, 'z', '')", "CHARINDEX('z', $E)", "YEAR($E)", "$E % 7", "(SELECT MAX($E) FROM $S)", "(SELECT TOP 1 $E FROM $S ORDER BY $E, Id)",
		"(SELECT COUNT(DISTINCT $E) FROM $S)", "(SELECT SUM($E) FROM $S)", "(SELECT STRING_AGG($E, ',') FROM $S)", "GREATEST($E, $E)",
	},
	'C': {
		"Id > 1", "Name = Town", "Name IS NULL",
		"$E = $E", "$E < $E", "$E <> $E", "$E IN ($E, $E)", "$E BETWEEN $E AND $E", "$E LIKE '%z%'", "$E LIKE '%abc%'", "$E LIKE $E", "$E IS NULL",
		"$E IN (SELECT $E FROM $S)", "EXISTS (SELECT * FROM $S WHERE $C)", "NOT $C", "($C OR $C)",
	},
	'S': {
		"Person", "Card", "Person",
		"(SELECT Id, $E AS Name, $E AS Code, Town, BirthDate, Salary FROM $S) d",
		"(SELECT Id, Name, Town, Code, BirthDate, Salary FROM $S UNION ALL SELECT Id + 10, $E, Town, $E, BirthDate, Salary FROM $S) u",
	},
	'Q': {
		"SELECT Id, $E FROM $S ORDER BY Id", "SELECT Id FROM $S WHERE $C ORDER BY Id", "SELECT Id, $E AS k FROM $S ORDER BY k, Id",
		"SELECT MIN(Id), COUNT(*) FROM (SELECT Id, $E AS k FROM $S) g GROUP BY k ORDER BY 1, 2",
		"SELECT Id, RANK() OVER (ORDER BY $E), LAG($E) OVER (ORDER BY Id) FROM $S ORDER BY Id",
		"WITH c(Id, k) AS (SELECT Id, $E FROM $S) SELECT a.Id, b.Id FROM c a JOIN c b ON a.k = b.k ORDER BY 1, 2",
		"SELECT COUNT(*) FROM (SELECT $E AS k FROM $S INTERSECT SELECT $E FROM $S) i",
		"DECLARE @v nvarchar(50) = (SELECT MIN($E) FROM $S); SELECT Id, @v FROM $S WHERE @v = $E ORDER BY Id",
	},
}

var leaves = map[byte]int{'E': 12, 'C': 3, 'S': 3, 'Q': 8}

func generate(random *rand.Rand, symbol byte, depth int) string {
	productions := grammar[symbol]
	if depth == 0 || symbol != 'C' && random.IntN(3) == 0 {
		productions = productions[:leaves[symbol]]
	}
	parts := strings.Split(productions[random.IntN(len(productions))], "$")
	for i, part := range parts[1:] {
		parts[i+1] = generate(random, part[0], depth-1) + part[1:]
	}
	return strings.Join(parts, "")
}

// observe returns all that a query shows, and that without the pseudonyms, which differ from world to world.
func observe(t *testing.T, e *engine.Engine, sql string) (all, clear string, ran bool) {
	table, report, err := enginetest.Run(t, e, engine.Request{SQL: sql})
	if err != nil {
		return err.Error(), fault.From(err).Code.String(), false
	}
	for _, row := range table.Rows {
		for i, cell := range row {
			all += cell.String() + "|"
			if !table.Columns[i].Masked || cell.IsNull() {
				clear += cell.String() + "|"
			}
		}
		clear += "\n"
	}
	return all + strings.Join(report.Notices, " "), clear, true
}

func TestNoGeneratedQueryTellsTwoWorldsApart(t *testing.T) {
	const settings = "[anonymizer]\nguesses_per_hour = 100000\n[[anonymizer.rules]]\ntable = 'Person'\ncolumn = 'Code'\ntreatment = 'visible'\n"
	var engines [2]*engine.Engine
	for i, w := range worlds {
		engines[i] = enginetest.SQLite(t, config.Anonymized, w.script(), settings)
	}
	random := rand.New(rand.NewPCG(2027, 1))
	const queries = 3000
	accepted := 0
	for range queries {
		sql := generate(random, 'Q', 2+random.IntN(3))
		var seen [2]string
		for i, e := range engines {
			all, clear, ran := observe(t, e, sql)
			if marker := worlds[i].markerIn(all); marker != "" {
				t.Fatalf("%s\nshows %s", sql, marker)
			}
			if seen[i] = clear; ran {
				accepted++
			}
		}
		if seen[0] != seen[1] {
			t.Fatalf("%s\ntells the worlds apart:\n%s\n%s", sql, seen[0], seen[1])
		}
	}
	if accepted/2 < queries/10 {
		t.Errorf("only %d of %d queries ran", accepted/2, queries)
	}
	t.Logf("%d of %d queries ran", accepted/2, queries)
	for i, e := range engines {
		err := filepath.WalkDir(e.Config().StateDir, func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); worlds[i].markerIn(string(content)) != "" {
				t.Errorf("%s holds a masked value", path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
