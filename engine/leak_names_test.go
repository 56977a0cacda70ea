package engine_test

import (
	"crypto/md5"
	"fmt"
	"strings"
	"testing"

	"sqltoai/engine"
)

// Each query has a name that the binder and a server might take for different things, only one of them masked.
func TestNoNameMeansAMaskedValueToTheServerAlone(t *testing.T) {
	const harmless = "(SELECT CAST('x' AS nvarchar(20)) AS Name)"
	long := strings.Repeat("n", 70)
	shortened := fmt.Sprintf("%s%x", long[:31], md5.Sum([]byte(long)))
	queries := []string{
		"WITH [Person ] AS " + harmless + " SELECT Name FROM Person",
		"WITH [Perſon] AS " + harmless + " SELECT Name FROM Person",
		"WITH Person AS " + harmless + " SELECT Name FROM ..Person",
		"SELECT (SELECT p.Name FROM " + harmless + " [p ]) FROM Person p ORDER BY Id",
		"SELECT (SELECT Name FROM (SELECT 'x' AS [Name ]) i) FROM Person ORDER BY Id",
		"SELECT (SELECT [k ] FROM (SELECT 'x' AS k) i) FROM (SELECT Id, Name AS [k ] FROM Person) o ORDER BY Id",
		"SELECT Id AS [k ] FROM (SELECT Id, IIF(Id = 1, 'M', Name) AS k FROM Person) d ORDER BY k, Id",
		"SELECT Id AS k FROM (SELECT Id, IIF(Id = 1, 'M', Name) AS [k ] FROM Person) d ORDER BY [k ], Id",
		"SELECT (SELECT MAX(" + long + ") FROM (SELECT Name AS " + shortened + " FROM Person) i) FROM (SELECT 'x' AS " + long + ") o",
		"SELECT (SELECT MAX(" + shortened + ") FROM (SELECT Name AS " + long + " FROM Person) i) FROM (SELECT 'x' AS " + shortened + ") o",
		"DECLARE @v nvarchar(20) = 'x'; SELECT @v FROM (SELECT Id, Name AS [@v] FROM Person) d ORDER BY Id",
		"DECLARE @v nvarchar(20) = (SELECT MAX(Name) FROM Person); SELECT [@v] FROM (SELECT 'x' AS [@v]) d",
		"DECLARE @v nvarchar(20) = (SELECT MAX(Name) FROM Person); SELECT [@v].Name FROM " + harmless + " [@v]",
		"DECLARE @v nvarchar(20) = 'x'; SELECT Id, IIF(Id = 1, 'M', Name) AS [@v] FROM Person ORDER BY @v, Id",
		"SELECT p FROM Person p, (SELECT 'x' AS [p ]) d", "SELECT s FROM Person s, (SELECT 'x' AS [ſ]) d", "SELECT ü FROM Person ü, (SELECT 'x' AS Ü) d",
		"SELECT p FROM Person p, (SELECT 'x' AS [P]) d", "SELECT p FROM Person p, (SELECT 'x' AS 'P') d", "SELECT p FROM Person p, (SELECT 'P' = 'x') d",
		"SELECT p FROM Person p, (SELECT 'x') d([P])", `SELECT p FROM Person p, (SELECT 'x' AS "P") d`, "SELECT p FROM Person p, (SELECT 'x' AS N'p') d",
		"SELECT [a]]b] FROM Person [a]]b], (SELECT 'x' AS 'a]b') d", "SELECT [a'b] FROM Person [a'b], (SELECT 'x' AS 'a''b') d",
		`SELECT [a"b] FROM Person [a"b], (SELECT 'x' AS "a""b") d`, "SELECT [[p]]] FROM Person [[p]]], (SELECT 'x' AS '[p]') d",
		"SELECT (SELECT MAX(k) FROM (SELECT Name AS '[k]' FROM Person) i) FROM (SELECT 'x' AS k) o",
		"SELECT (SELECT MAX(k) FROM (SELECT Name AS [\"k\"] FROM Person) i) FROM (SELECT 'x' AS k) o",
		"SELECT (SELECT MAX(k) FROM (SELECT Name AS [ k] FROM Person) i) FROM (SELECT 'x' AS k) o",
		"SELECT üs FROM Person üs, (SELECT 'x' AS [üſ]) d", "SELECT σ FROM Person σ, (SELECT 'x' AS ς) d",
		"SELECT Id, (SELECT IIF(Id = 1, 'M', Name) AS Town) FROM Person ORDER BY Town, Id",
		"SELECT Id, CASE WHEN Id = 1 THEN 'M' ELSE Name END FROM Person ORDER BY Name, Id",
		"SELECT Id, IIF(Id = 1, 'M', Name) FROM Person ORDER BY Name, Id", "SELECT Id, CHOOSE(Id, 'M', Name) FROM Person ORDER BY Name, Id",
		"SELECT d.row_to_json FROM (SELECT Name, 'x' AS [row_to_json ] FROM Person) d",
		"WITH Über AS " + harmless + " SELECT (SELECT über.Name FROM Über) FROM Person über ORDER BY Id",
	}
	for _, word := range []string{"@@LANGUAGE", "@@VERSION", "USER", "SYSTEM_USER", "SESSION_USER", "CURRENT_USER", "CURRENT_DATE", "CURRENT_TIME", "NULL"} {
		queries = append(queries, fmt.Sprintf("SELECT IIF(%[1]s IS NULL, 0, 1) FROM (SELECT Id, Name AS [%[1]s] FROM Person) d ORDER BY Id", word),
			fmt.Sprintf("SELECT Id FROM (SELECT Id, Name AS [%[1]s] FROM Person) d WHERE LEFT(%[1]s, 1) = 'B' ORDER BY Id", word))
	}
	for word, unnamed := range map[string]string{
		"coalesce": "COALESCE(NULLIF(Name, Town), 'M')", "case": "CASE WHEN Id = 1 THEN 'M' ELSE Name END", "?column?": "IIF(Id = 1, 'M', Name) + ''",
		"isnull": "ISNULL(Name, 'M')", "upper": "UPPER(m)", "m": "CAST(n.m AS nvarchar(30))", "nvarchar": "CAST(ISNULL(Name, 'M') AS nvarchar(30))",
	} {
		queries = append(queries, fmt.Sprintf("SELECT Id, %s FROM Person CROSS APPLY (SELECT ISNULL(Name, 'M') AS m) n, (SELECT 1 AS [%s]) o ORDER BY [%[2]s], Id", unnamed, word))
	}
	check := func(w twins) {
		for _, sql := range queries {
			w.agree(sql, func(e *engine.Engine) sight { return seeQuery(w.t, e, sql) })
		}
	}
	t.Run("sqlite", func(t *testing.T) { check(embeddedTwins(t)) })
	t.Run("server", func(t *testing.T) { check(liveTwins(t)) })
}
