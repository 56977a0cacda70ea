package result

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

var (
	formats  = []Format{JSON, JSONL, CSV, Markdown}
	textType = value.Type{Base: value.NVarChar, Length: value.Max}
)

func sample() *value.Table {
	return &value.Table{
		Columns: []value.Column{
			{Name: "id", Type: value.Type{Base: value.Int}}, {Name: "ID", Type: textType, Masked: true},
			{Type: value.Type{Base: value.Decimal, Precision: 10, Scale: 2}}, {Name: "a|b", Type: value.Type{Base: value.Float}},
			{Name: "ok", Type: value.Type{Base: value.Bit}},
		},
		Rows: [][]value.Value{
			{value.OfInt(1), value.OfText("a,\"b\"\n山|"), value.OfSpelling("-1.50"), value.OfFloat(1234567.5), value.OfBool(true)},
			{value.OfInt(2), value.OfText(""), {}, value.OfFloat(3), value.OfBool(false)},
			{value.OfInt(3), value.OfText("NULL"), {}, value.OfFloat(1e-300), {}},
			{value.OfInt(4), {}, {}, {}, {}},
		},
	}
}

// texts returns a table with a row number and a text in each row.
func texts(cells ...string) *value.Table {
	table := &value.Table{Columns: []value.Column{{Name: "n", Type: value.Type{Base: value.Int}}, {Name: "t", Type: textType}}}
	for i, cell := range cells {
		table.Rows = append(table.Rows, []value.Value{value.OfInt(int64(i)), value.OfText(cell)})
	}
	return table
}

func send(table *value.Table, sink value.Sink) error {
	err := sink.Begin(table.Columns)
	for i := 0; err == nil && i < len(table.Rows); i++ {
		err = sink.Row(table.Rows[i])
	}
	return err
}

func TestFormats(t *testing.T) {
	for format, want := range map[Format]string{
		JSON: `{"columns":["id","ID_2","column3","a|b","ok"],"types":["int","nvarchar(max)","decimal(10,2)","float","bit"],"rows":[` +
			`[1,"a,\"b\"\n山|","-1.50",1234567.5,true],[2,"",null,3,false],[3,"NULL",null,1e-300,null],[4,null,null,null,null]],"row_count":4,"truncated":false}` + "\n",
		JSONL: `{"id":1,"ID_2":"a,\"b\"\n山|","column3":"-1.50","a|b":1234567.5,"ok":true}
{"id":2,"ID_2":"","column3":null,"a|b":3,"ok":false}
{"id":3,"ID_2":"NULL","column3":null,"a|b":1e-300,"ok":null}
{"id":4,"ID_2":null,"column3":null,"a|b":null,"ok":null}
`,
		CSV: "id,ID_2,column3,a|b,ok\r\n1,\"a,\"\"b\"\"\n山|\",-1.50,1234567.5,true\r\n2,\"\",,3,false\r\n3,\"NULL\",,1e-300,\r\n4,,,,\r\n",
		Markdown: `| id | ID_2 | column3 | a\|b | ok |
|---|---|---|---|---|
| 1 | a,"b"<br>山\| | -1.50 | 1234567.5 | true |
| 2 |  | *NULL* | 3 | false |
| 3 | NULL | *NULL* | 1e-300 | *NULL* |
| 4 | *NULL* | *NULL* | *NULL* | *NULL* |
`,
	} {
		var streamed strings.Builder
		encoder := NewEncoder(&streamed, format)
		if err := send(sample(), encoder); err != nil || encoder.End(false) != nil {
			t.Fatal(err)
		}
		if got := format.Text(sample()); got != want || streamed.String() != want {
			t.Errorf("%s:\n%s\nstreamed:\n%s\nwant:\n%s", format, got, &streamed, want)
		}
	}
}

func TestHeadersAreDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var columns []value.Column
		for _, name := range rapid.SliceOf(rapid.SampledFrom([]string{"", "a", "A", "a_2", "a_3", "column1", "Column2", "column2_2"})).Draw(t, "names") {
			columns = append(columns, value.Column{Name: name})
		}
		seen := map[string]bool{"": true}
		for i, header := range Headers(columns) {
			if seen[strings.ToLower(header)] || !strings.HasPrefix(header, columns[i].Name) {
				t.Fatalf("%q", Headers(columns))
			}
			seen[strings.ToLower(header)] = true
		}
	})
}

func awkwardText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a,\";\n\r\t |\\[]=-\x1b\u009b\u202e山😀"))))
}

func TestTextSurvivesIndependentReaders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		table := texts(text)
		var envelope struct{ Rows [][]any }
		if err := json.Unmarshal([]byte(JSON.Text(table)), &envelope); err != nil || envelope.Rows[0][1] != text {
			t.Fatalf("JSON gave %q, %v", envelope.Rows, err)
		}
		want := strings.ReplaceAll(text, "\r\n", "\n") // as encoding/csv does
		if HasFormula(table) {
			want = "'" + want
		}
		if records, err := csv.NewReader(strings.NewReader(CSV.Text(table))).ReadAll(); err != nil || records[1][1] != want {
			t.Fatalf("CSV gave %q, %v", records, err)
		}
		for format, lines := range map[Format]int{JSON: 1, JSONL: 1, Markdown: 3} {
			if out := format.Text(table); strings.Count(out, "\n") != lines || strings.ContainsAny(out, "\r\x1b\u009b\u202e") {
				t.Fatalf("%s gave %q", format, out)
			}
		}
	})
}

func TestWhatJSONCannotHold(t *testing.T) {
	got := string(appendJSONRow(nil, []value.Value{value.OfText("a\xffb"), value.OfFloat(math.Inf(-1))}))
	if got != `["a\ufffdb","-Inf"]` {
		t.Error(got)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for text, live := range map[string]bool{
		"=1+1": true, "+A1": true, "-2+3": true, "@SUM(A1)": true, "\t=1": true, " \r\n=1": true, "＝1": true, "\ufeff=1": true,
		"+49 30 1234": true, "-12.50": false, "+4930": false, "-": false, "a=b": false, "é=": false,
	} {
		table := texts(text)
		table.Columns[1].Name = text
		if got := strings.Count(CSV.Text(table), `"'`); got == 2 != live {
			t.Errorf("%q gave %q", text, CSV.Text(table))
		}
	}
}

func TestRowsDoNotAllocate(t *testing.T) {
	table := sample()
	row := slices.Clone(table.Rows[0])
	row[1] = value.OfText("Müller, Anna (Köln)")
	for _, format := range formats {
		encoder := NewEncoder(io.Discard, format)
		_ = encoder.Begin(table.Columns)
		if allocations := testing.AllocsPerRun(5000, func() { _ = encoder.Row(row) }); allocations != 0 {
			t.Errorf("%s: %v allocations", format, allocations)
		}
	}
}

func TestFitStaysWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.Custom(func(t *rapid.T) string {
			return strings.Repeat(awkwardText().Draw(t, "piece"), rapid.IntRange(1, 300).Draw(t, "times"))
		})
		table, limit := texts(rapid.SliceOfN(cell, 1, 20).Draw(t, "cells")...), rapid.IntRange(500, 5000).Draw(t, "limit")
		format := rapid.SampledFrom(formats).Draw(t, "format")
		collector := Collector{InlineBytes: limit}
		_ = send(table, &collector)
		fitted, err := format.Fit(&collector.Table, limit)
		if err != nil || len(fitted.Text) > limit || fitted.Rows == 0 || !utf8.ValidString(fitted.Text) {
			t.Fatalf("%d bytes, %d rows, %v", len(fitted.Text), fitted.Rows, err)
		}
		lost := fitted.Clipped || fitted.Rows < len(table.Rows)
		if whole := format.Text(table); lost != (len(whole) > limit) || !lost && fitted.Text != whole {
			t.Fatalf("%d bytes in %d: %+v", len(whole), limit, fitted)
		}
	})
}

func TestFitCutsValuesBeforeRows(t *testing.T) {
	fitted, err := JSON.Fit(texts(slices.Repeat([]string{strings.Repeat("x", 100_000)}, 100)...), 32768)
	if err != nil || fitted.Rows != 100 || strings.Count(fitted.Text, ClipMark) != 100 {
		t.Errorf("%d rows, %v", fitted.Rows, err)
	}
	if _, err := JSON.Fit(sample(), 50); !fault.Is(err, fault.OverLimit) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRow(b *testing.B) {
	for _, format := range formats {
		b.Run(string(format), func(b *testing.B) {
			encoder := NewEncoder(io.Discard, format)
			_ = encoder.Begin(orderColumns)
			b.ReportAllocs()
			for b.Loop() {
				_ = encoder.Row(orderRow)
			}
		})
	}
}
