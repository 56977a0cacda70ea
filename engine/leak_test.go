package engine_test

import (
	"flag"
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
	"sqltoai/engine/value"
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

// batches make the world's database, on SQLite and on a server alike.
func (w world) batches() []string {
	batches := []string{
		"CREATE TABLE Person (Id int PRIMARY KEY, Name nvarchar(20), Town nvarchar(20), BirthDate date, Salary int, Code nvarchar(20))",
		"CREATE VIEW Card AS SELECT Id, Name AS Code, Town, BirthDate, Salary, Town AS Name FROM Person",
		"INSERT INTO Person (Id) VALUES (9)",
	}
	for i := range w.names {
		batches = append(batches, fmt.Sprintf("INSERT INTO Person VALUES (%d, '%s', '%s', '%s', %s, 'M%[1]d')", i, w.names[i], w.towns[i], w.births[i], w.salaries[i]))
	}
	return batches
}

func (w world) script() string { return strings.Join(w.batches(), ";") }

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
		"CONCAT($E, '-', $E, '-', $E)", "$E + N' – '", "TRIM(' ' FROM $E)", "TRIM($B FROM $E)", "CAST($E AS nchar(30))", "{fn UCASE($E)}", "{fn LENGTH($E)}",
		"'1.1.1975'", "DATEFROMPARTS(1975, 1, 1)", "$E COLLATE Latin1_General_BIN2",
		// The server, not the binder, decides which column such a name means.
		"(SELECT $E FROM (SELECT $E AS Code) n)", "(SELECT MAX(Code) FROM (SELECT Id, Town FROM $S) n)", "(SELECT $E FROM (VALUES ($E)) n(Name))",
		"(SELECT TOP 1 Id AS Name FROM $S ORDER BY $K, 1)", "(SELECT $K FROM (SELECT $E AS $A) n)",
	},
	'B': {"' '", "'z'", "CAST(' ' AS int)", "SPACE(1)"},
	'A': {"Name", "[CODE]", "[Name ]", "'name'", "[Ｎame]"},
	'K': {"Name", "Code", "(Name)", "Name + ''", "[name]", "Code COLLATE Latin1_General_BIN2"},
	'C': {
		"Id > 1", "Name = Town", "Name IS NULL",
		"$E = $E", "$E < $E", "$E <> $E", "$E IN ($E, $E)", "$E BETWEEN $E AND $E", "$E LIKE '%z%'", "$E LIKE '%abc%'", "$E LIKE $E", "$E IS NULL",
		"$E IN (SELECT $E FROM $S)", "EXISTS (SELECT * FROM $S WHERE $C)", "NOT $C", "($C OR $C)",
		"$E LIKE RTRIM(CAST(CAST('B' AS char(3)) + 'ab' AS varchar(3))) + '%'", "$E = ANY (SELECT $E FROM $S)",
	},
	'S': {
		"Person", "Card", "Person",
		"(SELECT Id, $E AS Name, $E AS Code, Town, BirthDate, Salary FROM $S) d",
		"(SELECT Id, Name, Town, Code, BirthDate, Salary FROM $S UNION ALL SELECT Id + 10, $E, Town, $E, BirthDate, Salary FROM $S) u",
		"(SELECT * FROM $S) r(Id, Code, Town, BirthDate, Salary, Name)",
		"(SELECT Id, Town, BirthDate, Salary, x AS Name, y AS Code FROM $S CROSS APPLY (SELECT $E AS x, $E AS y) a) c",
	},
	'Q': {
		"SELECT Id, $E FROM $S ORDER BY Id", "SELECT Id FROM $S WHERE $C ORDER BY Id", "SELECT Id, $E AS k FROM $S ORDER BY k, Id",
		"SELECT MIN(Id), COUNT(*) FROM (SELECT Id, $E AS k FROM $S) g GROUP BY k ORDER BY 1, 2",
		"SELECT Id, RANK() OVER (ORDER BY $E), LAG($E) OVER (ORDER BY Id) FROM $S ORDER BY Id",
		"WITH c(Id, k) AS (SELECT Id, $E FROM $S) SELECT a.Id, b.Id FROM c a JOIN c b ON a.k = b.k ORDER BY 1, 2",
		"SELECT COUNT(*) FROM (SELECT $E AS k FROM $S INTERSECT SELECT $E FROM $S) i",
		"DECLARE @v nvarchar(50) = (SELECT MIN($E) FROM $S); SELECT Id, @v FROM $S WHERE @v = $E ORDER BY Id",
		"SELECT Id, $E AS Name, $E AS Code FROM $S ORDER BY $K, Id", "SELECT Id, $E FROM $S ORDER BY $K, Id", "SELECT * FROM $S WHERE $C ORDER BY Id",
		"WITH Card AS (SELECT Id, $E AS Name, Code, Town, BirthDate, Salary FROM Person) SELECT Id, $E FROM $S ORDER BY Id",
		"SELECT Id, 1 / IIF($C, 0, 1) FROM $S ORDER BY Id", "SELECT Id, $E AS k FROM $S WHERE $C ORDER BY Id FOR JSON PATH",
	},
}

var leaves = map[byte]int{'E': 12, 'A': 5, 'B': 4, 'K': 6, 'C': 3, 'S': 3, 'Q': 14}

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

// sight is what a caller sees of one call.
type sight struct {
	all   string
	clear string // without the pseudonyms, which differ from world to world
	err   error
}

func (s *sight) read(words ...string) {
	line := strings.Join(words, " ") + "\n"
	s.all, s.clear = s.all+line, s.clear+line
}

func (s *sight) readRows(table *value.Table) {
	for _, row := range table.Rows {
		for i, cell := range row {
			if table.Columns[i].Masked && !cell.IsNull() {
				s.all += cell.String() + "\n"
			} else {
				s.read(cell.String())
			}
		}
		s.read()
	}
}

func seeQuery(t *testing.T, e *engine.Engine, sql string) (s sight) {
	table, report, err := enginetest.Run(t, e, engine.Request{SQL: sql})
	if s.err = err; err == nil {
		s.readRows(table)
		s.read(report.Notices...)
	}
	return s
}

func seeComparison(t *testing.T, e *engine.Engine, a, b string) (s sight) {
	c, report, err := e.Compare(t.Context(), engine.PairRequest{A: a, B: b, SampleRows: new(100)}, nil)
	if s.err = err; err == nil {
		s.readRows(&c.OnlyInA.Table)
		s.readRows(&c.OnlyInB.Table)
		s.read(fmt.Sprint(c.IsEqual, c.RowCountA, c.RowCountB, c.SchemaDifferences, c.Notes, report.Notices))
	}
	return s
}

// twins is an engine for each world.
type twins struct {
	t         *testing.T
	engines   [2]*engine.Engine
	databases [2]string
}

const twinSettings = "[anonymizer]\nguesses_per_hour = 1000000\n[[anonymizer.rules]]\ntable = 'Person'\ncolumn = 'Code'\ntreatment = 'visible'\n"

func embeddedTwins(t *testing.T) twins {
	both := twins{t: t}
	for i, w := range worlds {
		both.engines[i], both.databases[i] = enginetest.SQLite(t, config.Anonymized, w.script(), twinSettings), enginetest.Database
	}
	return both
}

func liveTwins(t *testing.T) twins {
	both := twins{t: t}
	for i, w := range worlds {
		name, execute := liveDatabase(t)
		execute(w.batches()...)
		both.databases[i] = name
		both.engines[i] = enginetest.Open(t, fmt.Sprintf("[server]\nconnection_string = '%s'\n[databases]\nread_only_anonymized = ['%s']\n%s",
			os.Getenv("SQLTOAI_TEST_SERVER"), name, twinSettings))
	}
	return both
}

var leakRounds = flag.Int("leaks", 1, "try this many times the usual number of generated queries on masked values")

func TestNoGeneratedQueryTellsTwoWorldsApart(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { embeddedTwins(t).check(3000 * *leakRounds) })
	t.Run("server", func(t *testing.T) { liveTwins(t).check(1000 * *leakRounds) })
}

// check runs that many queries, and compares a pair after every fourth.
func (w twins) check(queries int) {
	random := rand.New(rand.NewPCG(2027, 1))
	ran, compared := map[string]int{}, map[string]int{}
	for n := range queries {
		sql := generate(random, 'Q', 2+random.IntN(3))
		ran[w.agree(sql, func(e *engine.Engine) sight { return seeQuery(w.t, e, sql) })]++
		if n%4 == 0 {
			side := func() string {
				return "SELECT Id, " + generate(random, 'E', random.IntN(2)) + " AS k FROM " + generate(random, 'S', 1)
			}
			a, b := side(), side()
			compared[w.agree(a+"\n"+b, func(e *engine.Engine) sight { return seeComparison(w.t, e, a, b) })]++
		}
	}
	if w.t.Log("queries:", ran, "pairs:", compared); ran["answered"] < queries/10 || compared["answered"] < queries/40 {
		w.t.Error("too few were answered")
	}
	for i, e := range w.engines {
		err := filepath.WalkDir(e.Config().StateDir, func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); worlds[i].markerIn(string(content)) != "" {
				w.t.Errorf("%s holds a masked value", path)
			}
			return err
		})
		if err != nil {
			w.t.Fatal(err)
		}
	}
}

// agree makes one call in each world, and fails unless they look alike. It returns how the call ended.
func (w twins) agree(sql string, see func(*engine.Engine) sight) (outcome string) {
	var seen [2]string
	for i, e := range w.engines {
		s := see(e)
		if outcome = "answered"; s.err != nil {
			outcome = fault.From(s.err).Code.String()
			s.read(s.err.Error())
		}
		if fault.Is(s.err, fault.CannotConnect) {
			w.t.Fatalf("%s\n%v", sql, s.err)
		}
		if marker := worlds[i].markerIn(s.all); marker != "" {
			w.t.Errorf("%s\nshows %s", sql, marker)
		}
		seen[i] = strings.ReplaceAll(s.clear, w.databases[i], "")
	}
	if seen[0] != seen[1] {
		w.t.Errorf("%s\ntells the worlds apart:\n%q\n%q", sql, seen[0], seen[1])
	}
	return outcome
}
