package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// awkwardColumns gives each column values that a collation, a conversion or a hash might take for each other.
var awkwardColumns = []struct{ declaration, values string }{
	{"G int", "1|1|2|2|3|NULL|0"},
	{"Txt nvarchar(20)", "N'a'|N'A'|N'a '|N'á'|N'a\u0301'|N''|N' '|NULL|N'ß'|N'ss'|N'😀'|N'😁'|N'B'|N'a'"},
	{"Head varchar(8)", "'ab'|'a'|'abc'|''|NULL|'NULL'"},
	{"Tail varchar(8)", "'c'|'bc'|''|'abc'|''|NULL"},
	{"Fixed char(3)", "'a'|'a  '|'A'|''|NULL"},
	{"Page ntext", strings.ReplaceAll("N'~x'|N'~y'|N'~x '|N'~X'|NULL", "~", strings.Repeat("long ", 900))},
	{"Cost decimal(10,2)", "1.5|1.50|1.51|0|10|100|-1.5|NULL|0.01"},
	{"Fine decimal(20,6)", "1.5|1.500001|1.51|0.000001|10|100|-1.5|NULL"},
	{"Cash money", "1.5|1.5001|1.51|0|10|NULL"},
	{"Big bigint", "9007199254740992|9007199254740993|1|0|NULL"},
	{"Ratio float", "0e0|-0e0|0.3e0|0.30000000000000004e0|1e30|NULL|1.5e0"},
	{"Flag bit", "0|1|NULL"},
	{"Stamp datetime2(6)", "'2024-03-01T10:00:00'|'2024-03-01T10:00:00.000001'|'2024-03-01T10:00:00.001'|'2024-03-01T00:00:00'|NULL|'2024-03-01T10:00:00.003'"},
	{"Clock time(6)", "'10:00:00'|'10:00:00.000001'|'10:00:00.5'|NULL"},
	{"Zoned datetimeoffset(6)", "'2024-03-01T10:00:00+00:00'|'2024-03-01T11:00:00+01:00'|'2024-03-01T10:00:00+01:00'|'2024-03-01T10:00:00.000001+00:00'|NULL"},
	{"Guid uniqueidentifier", "'00112233-4455-6677-8899-AABBCCDDEEFF'|'00112233-4455-6677-8899-aabbccddeeff'|'00112233-4455-6677-8899-AABBCCDDEEF0'|NULL"},
	{"Raw varbinary(4)", "x''|x'00'|x'0000'|x'01'|x'0100'|x'0001'|NULL"},
}

// awkwardScript makes the table Odd, with 16 rows.
func awkwardScript(forSQLite bool) []string {
	create, rows := "CREATE TABLE Odd (Id int NOT NULL PRIMARY KEY", make([]string, 16)
	for _, column := range awkwardColumns {
		create += ", " + column.declaration
	}
	for i := range rows {
		rows[i] = fmt.Sprint("INSERT INTO Odd VALUES (", i+1)
		for _, column := range awkwardColumns {
			values := strings.Split(column.values, "|")
			cell := values[i%len(values)]
			if digits, isBinary := strings.CutPrefix(cell, "x"); forSQLite && strings.HasPrefix(cell, "N'") {
				cell = cell[1:]
			} else if !forSQLite && isBinary {
				cell = "0x" + strings.Trim(digits, "'")
			}
			rows[i] += ", " + cell
		}
		rows[i] += ")"
	}
	return append([]string{create + ")"}, rows...)
}

// pairGrammar lists the alternatives for each {name}. A name stands for the same text throughout a query, and {name.tag} is
// a further choice from the same list. An order with ties, which may pick other rows each time, says so in a comment.
var pairGrammar = map[string]string{
	"query": "{lead}{shape}{hint}{end}",
	"lead":  "|||-- first\n|/* a /* nested */ one; */ |;",
	"end":   "|||;| -- last|; /* done */|;;",
	"hint":  "||||| OPTION (RECOMPILE)| OPTION (MAXDOP 1, FORCE ORDER)| OPTION (MAXRECURSION 3)| OPTION (HASH JOIN, OPTIMIZE FOR UNKNOWN)",
	"shape": "{cells}|{cells}|{cells}|{cells}|{sorted}|{sorted}|{picked}|{picked}|{sets}|{sets}|{named}|{variables}|{document}|{wide}",

	"cells": "SELECT {items} FROM Odd WHERE Id = {id}|SELECT {items} FROM Odd WHERE Id = {id}|SELECT {items} FROM Odd WHERE Id IN ({id}, {id.2}, {id.3})|" +
		"SELECT {items} FROM Odd{where}|SELECT {items} FROM Odd WHERE Id = {id} UNION ALL SELECT {items} FROM Odd WHERE Id = {id.2}",
	"items": "{x}|{x}|{x} AS {alias}|{x}, {y}|{x} AS {alias}, {x} AS {alias.2}, {y}|Head, Tail|*",
	"alias": "v|V|c1|k1|[a b]|[1]|Id|cmp_a|'x'",
	"id":    "1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|99",
	"n":     "0|1|2|3|5|16",
	"where": "|| WHERE Id > 0| WHERE G = G| WHERE G = 1| WHERE G <> 3 OR G IS NULL| WHERE Id < 0| WHERE Txt = N'a'| WITH (NOLOCK)| WHERE 6 / G > 0",
	"x":     "{{kind}}",
	"y":     "{{kind.2}.2}",
	"kind":  "text|text|short|long|exact|exact|whole|float|moment|clock|zoned|guid|binary|dynamic",
	"text": "Txt|Txt|Txt + N''|UPPER(Txt)|RTRIM(Txt)|ISNULL(Txt, N'')|CAST(NULLIF(Txt, N'') AS nvarchar(20))|CAST(Txt AS nvarchar(max))|CAST(Txt AS nvarchar(1))|" +
		"Txt COLLATE Latin1_General_BIN2|Txt COLLATE Latin1_General_CI_AI|CAST(CONCAT(Txt, N'') AS nvarchar(20))|COALESCE(Txt, NULL)|N'a'|CAST(Txt AS nchar(2))",
	"short": "Head|Tail|Head + Tail|CAST(CONCAT(Head, Tail) AS varchar(16))|Fixed|RTRIM(Fixed)|CAST(Fixed AS varchar(3))|CAST(Head AS char(3))|LEFT(Head, 1)|'a'|''|CAST(Head AS text)",
	"long":  "Page|CAST(Page AS nvarchar(max))|CAST(Page AS nvarchar(4000))|LOWER(CAST(Page AS nvarchar(max)))|CAST(Page AS varchar(8000))|CAST(Page AS varchar(max))",
	"exact": "Cost|Fine|Cost + 0|Cost * 1.0|Cost / 3|Fine / 3|CAST(Cost AS numeric(38,0))|CAST(Cost AS numeric(38,20))|CAST(Fine AS numeric(10,2))|ROUND(Fine, 2)|" +
		"Cash|Cash / 3|CAST(Cost AS money)|CAST(Cash AS numeric(19,4))|COALESCE(Cost, Fine)|ABS(Cost)|1.5|1.50|AVG(Cost) OVER ()|SUM(Fine) OVER ()|CASE WHEN G = 1 THEN Cost ELSE Fine END",
	"whole":   "G|G + 0|ISNULL(G, 0)|Id % 3|Big|Big - Big % 2|CAST(G AS bigint)|Flag|~Flag|NULL|1|COUNT(*) OVER ()",
	"float":   "Ratio|Ratio * 1|-Ratio|ABS(Ratio)|Ratio + 0.1 - 0.1|CAST(Ratio AS real)|CAST(CAST(Ratio AS real) AS float)|CAST(Cost AS float)|CAST(Big AS float)|0.3e0",
	"moment":  "Stamp|CAST(Stamp AS datetime2(0))|CAST(Stamp AS datetime2(3))|CAST(Stamp AS datetime2)|CAST(Stamp AS datetime)|CAST(Stamp AS date)|CAST(Stamp AS smalldatetime)|DATEADD(day, 0, Stamp)",
	"clock":   "Clock|CAST(Clock AS time(0))|CAST(Clock AS time(3))|CAST(Clock AS time)|CAST(Stamp AS time(6))",
	"zoned":   "Zoned|CAST(Zoned AS datetimeoffset(0))|CAST(Zoned AS datetimeoffset)|SWITCHOFFSET(Zoned, '+00:00')|CAST(Stamp AS datetimeoffset(6))",
	"guid":    "Guid|CAST(CAST(Guid AS varchar(36)) AS uniqueidentifier)|CAST(Guid AS varchar(36))|LOWER(CAST(Guid AS varchar(36)))",
	"binary":  "Raw|CAST(Raw AS varbinary(max))|CAST(Raw AS varbinary(1))|CAST(Raw AS binary(2))|ISNULL(Raw, 0x)|0x00",
	"dynamic": "CAST(G AS sql_variant)|CAST(G + 0 AS sql_variant)|CAST(Id AS sql_variant)|CAST(N'<a>' + Head + N'</a>' AS xml)|CAST(N'<a>' + UPPER(Head) + N'</a>' AS xml)",

	"list":  "Id, G|G, Id|Id AS G, G AS Id|Id AS [2], 20 - Id AS [1]|Id AS k, -Id AS j|Id, Txt AS k|Id, Txt COLLATE Latin1_General_BIN2 AS k|Id, G + 1|G|Txt",
	"order": " ORDER BY {key}{way}, o.Id + 0{way.2}| ORDER BY {key}{way}, o.Id + 0{way.2}| ORDER BY o.Id{way}",
	"key":   "1|2|G|o.G|k|[1]|[2]|G + 1|-o.Id|Txt|Txt COLLATE Latin1_General_BIN2|Cost|Stamp|CASE WHEN o.G = @p THEN 0 ELSE 1 END|6 / o.G|(SELECT NULL)",
	"way":   "| ASC| DESC| DESC",
	"page":  " OFFSET {n} ROWS| OFFSET {n} ROWS FETCH NEXT {n.2} ROWS ONLY| OFFSET 0 ROWS FETCH FIRST @p ROWS ONLY",
	"top":   "TOP {n}|TOP ({n})|TOP (@p)|TOP 50 PERCENT|TOP 100 PERCENT",
	"sorted": "SELECT {list} FROM Odd o{order}|SELECT {list} FROM Odd o{order}|(SELECT {list} FROM Odd o){order}|" +
		"SELECT o.Id FROM Odd o JOIN Odd r ON r.Id = 17 - o.Id ORDER BY {either}.Id|SELECT Id FROM (SELECT Id, {rank} AS k FROM Odd) d ORDER BY k|" +
		"SELECT Id, {collated} AS k FROM Odd ORDER BY k, Id|SELECT Id AS [2], 20 - Id AS [1] FROM Odd ORDER BY {column}|" +
		"SELECT 1 FROM Odd ORDER BY {blind} /*ties*/|SELECT Id FROM (SELECT Id, {risky} AS k FROM Odd) d ORDER BY k, Id|SELECT Id FROM Odd ORDER BY {risky}, Id",
	"blind":    "Id|COUNT(*)",
	"risky":    "G|6 / G",
	"either":   "o|r",
	"rank":     "Id|-Id",
	"collated": "Txt|Txt COLLATE Latin1_General_BIN2|Txt COLLATE Latin1_General_CS_AS",
	"column":   "1|2|[1]|[2]",
	"picked": "SELECT {top} {list} FROM Odd o{order}|SELECT {list} FROM Odd o{order}{page}|(SELECT {top} {list} FROM Odd o){order}|((SELECT {list} FROM Odd o)){order}{page}|" +
		"(SELECT {top} {list} FROM Odd o{order}) ORDER BY 1{way.3} /*ties*/|(SELECT Id FROM Odd o{order}{page}) ORDER BY 1{way.3}{page.2}|" +
		"SELECT {top} WITH TIES {list} FROM Odd o ORDER BY {key}{way} /*ties*/|SELECT DISTINCT {top} G FROM Odd ORDER BY G{way}|" +
		"SELECT * FROM (SELECT {top} Id, G FROM Odd o{order}) d|SELECT {top} Id FROM Odd ORDER BY G{way} /*ties*/|SELECT {top} G, COUNT(*) AS n FROM Odd GROUP BY G ORDER BY n{way}, G{way.2}",

	"op":     "UNION|UNION ALL|UNION ALL|EXCEPT|INTERSECT",
	"branch": "SELECT Id AS [2], 20 - Id AS [1] FROM Odd{where}|SELECT Id AS [2], G AS [1] FROM Odd|(SELECT G AS [2], G AS [1] FROM Odd{where})|SELECT DISTINCT G AS [2], 1 AS [1] FROM Odd",
	"by":     " ORDER BY [1]{way}, [2]{way.2}| ORDER BY [2]{way}, [1]{way.2}| ORDER BY 1{way}, 2{way.2}| ORDER BY 2{way}, 1{way.2}",
	"sets": "{branch} {op} {branch.2}|{branch} {op} {branch.2}{by}|{branch} {op} {branch.2}{by}{page}|({branch} {op} {branch.2}){by}{page}|{branch} {op} {branch.2} {op.2} {branch.3}|" +
		"SELECT {x} FROM Odd WHERE Id = {id} UNION ALL SELECT {{kind}.2} FROM Odd WHERE Id = {id.2}|" +
		"SELECT * FROM (SELECT {top} Id FROM Odd ORDER BY Id{way}) d {op} SELECT * FROM (SELECT {top.2} Id FROM Odd ORDER BY Id{way.2}) d ORDER BY 1{way.3}|" +
		"SELECT TOP 16 Id FROM Odd {op} SELECT TOP 16 G FROM Odd ORDER BY Id{way}{page}",

	"cte": "c|C|\"c\"|Odd|[c d]|cmp_a|cmp_union|d",
	"named": "WITH {cte} AS (SELECT Id, G FROM dbo.Odd{where}) SELECT {cte}.G FROM {cte}|WITH {cte} (Id) AS (SELECT {n}) SELECT Id FROM {cte.2}|" +
		"WITH {cte} AS (SELECT Id FROM dbo.Odd WHERE Id < {n}), e AS (SELECT x.Id FROM {cte} x) SELECT e.* FROM e WHERE EXISTS (SELECT 1 FROM {cte} WHERE {cte}.Id = e.Id + {n.2})|" +
		"WITH e AS (SELECT Id FROM Odd), {cte} AS (SELECT {n} AS Id) SELECT Id FROM e EXCEPT SELECT (SELECT MAX(Id) FROM {cte})|" +
		"WITH {cte} AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM {cte} WHERE i < {n}) SELECT i FROM {cte}|" +
		"WITH {cte} AS (SELECT Id, G FROM dbo.Odd{where}) SELECT Id, v FROM {cte} UNPIVOT (v FOR k IN (G)) u|" +
		"WITH {cte} AS (SELECT {n} AS Id) SELECT x.Id FROM ({cte} WITH (NOLOCK) JOIN dbo.Odd x ON x.Id = {cte}.Id) WHERE x.Id IN (SELECT Id FROM {cte.2})|" +
		"WITH {cte} AS (SELECT G, Id FROM dbo.Odd{where}) SELECT [1], [2] FROM {cte} PIVOT (SUM(Id) FOR G IN ([1], [2])) p|" +
		"WITH {cte} AS (SELECT Id FROM dbo.Odd) SELECT {top} o.Id FROM dbo.Odd o CROSS APPLY (SELECT COUNT(*) AS n FROM {cte} WHERE {cte}.Id < o.Id) a ORDER BY a.n{way}",

	"name": "@v|@V|@w|@v_cmp_a",
	"variables": "DECLARE {name} int = {n}; SELECT Id FROM Odd WHERE Id <= {name}|DECLARE {name} int = {n} SET {name} += @p SELECT {name}, '@v'|" +
		"SELECT Id FROM Odd WHERE Id <= @p|SELECT @t, @p|SELECT Id FROM Odd WHERE Txt = @t|DECLARE {name} nvarchar({size}) = @t; SELECT {name}|" +
		"DECLARE {name} int = (SELECT MAX(Id) FROM Odd WHERE Id < {n}); WITH Odd AS (SELECT {name} AS Id) SELECT Id FROM Odd|DECLARE {name} decimal(9,{size}) = 1.25; SELECT {name}",
	"size": "1|2|5",
	"p":    "1|2|3",
	"t":    "a|A|a |ab",

	"document": "SELECT Id, {x} AS {alias} FROM Odd o{where}{order} {for}|SELECT {top} Id, Txt FROM Odd o{order} {for}|SELECT (SELECT Id, G FROM Odd o{order} {for})|" +
		"WITH {cte} AS (SELECT Id FROM dbo.Odd{where}) SELECT Id FROM {cte} ORDER BY Id{way} {for}|{branch} {op} {branch.2}{by} {for}|{branch} {op} {branch.2}{by}{page} {for}",
	"for": "FOR JSON PATH|FOR JSON PATH, INCLUDE_NULL_VALUES|FOR JSON PATH, ROOT('r')|FOR XML PATH|FOR XML PATH('')|FOR XML RAW|FOR XML PATH, TYPE",

	"wide":  "SELECT {{width}}, {x}, {{width.2}} FROM Odd WHERE Id IN ({id}, {id.2})",
	"width": "ten|ten|ten|fifty|many",
	"ten":   "G, Txt, Head, Tail, Cost, Ratio, Stamp, Guid, Raw, Flag",
	"fifty": "{ten}, {ten}, {ten}, {ten}, {ten}",
	"many":  "{fifty}, {fifty}, {fifty}",
}

// sentence is a query and its parameters, as the choices that spell them.
type sentence struct {
	choices map[string]int
	choose  func(alternatives int) int
}

func alternativesOf(name string) []string {
	rule, _, _ := strings.Cut(name, ".")
	return strings.Split(pairGrammar[rule], "|")
}

func (s sentence) expand(text string) string {
	for {
		end := strings.IndexByte(text, '}')
		if end < 0 {
			return text
		}
		start := strings.LastIndexByte(text[:end], '{')
		name := text[start+1 : end]
		alternatives := alternativesOf(name)
		if _, chosen := s.choices[name]; !chosen {
			s.choices[name] = s.choose(len(alternatives))
		}
		text = text[:start] + alternatives[s.choices[name]] + text[end+1:]
	}
}

// written is a query with the parameters that it uses.
type written struct {
	sql        string
	parameters map[string]any
}

func (s sentence) write() written {
	w := written{s.expand("{query}"), map[string]any{}}
	if strings.Contains(w.sql, "@p") {
		w.parameters["p"] = int(s.expand("{p}")[0] - '0')
	}
	if strings.Contains(w.sql, "@t") {
		w.parameters["t"] = s.expand("{t}")
	}
	return w
}

// drawPair returns a query, and one for which one or two of its choices were made again.
func drawPair(choose func(alternatives int) int) [2]written {
	a := sentence{map[string]int{}, choose}
	first := a.write()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(a.choices)), func(name string) bool { return len(alternativesOf(name)) == 1 })
	b := sentence{maps.Clone(a.choices), choose}
	for range 1 + choose(2) {
		name := names[choose(len(names))]
		if slices.Contains([]string{"lead", "end", "hint", "shape", "kind"}, name) { // these show less, so they are drawn less often
			name = names[choose(len(names))]
		}
		count := len(alternativesOf(name))
		b.choices[name] = (a.choices[name] + 1 + choose(count-1)) % count
	}
	return [2]written{first, b.write()}
}
