package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/value"
)

// SQLite's sorts and indexes go wrong in silence under a collation that is not a total order.
func TestCollationsAreTotalOrders(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(strings.Split("a,A,ä,Ä,b,ß,ẞ,s,ſ,K,K,ı,I,İ,i,σ,ς,Σ,ǅ,ǆ,Ǆ,й,и,山,1,-, ,\xff,\xc3", ",")), 0, 3),
		func(parts []string) []byte { return []byte(strings.Join(parts, "")) })
	rapid.Check(t, func(t *rapid.T) {
		collation := rapid.SampledFrom(Collations()).Draw(t, "collation")
		texts := rapid.SliceOfN(text, 30, 30).Draw(t, "texts")
		slices.SortFunc(texts, collation.Compare)
		for i, a := range texts {
			for _, b := range texts[i:] {
				order := collation.Compare(a, b)
				if order > 0 || cmp.Compare(order, 0) != -cmp.Compare(collation.Compare(b, a), 0) {
					t.Fatalf("%q and %q are out of order", a, b)
				}
				if equal := strings.EqualFold(string(trimSpaces(a)), string(trimSpaces(b))); collation == (Collation{}) && order == 0 && !equal {
					t.Fatalf("%q equals %q", a, b)
				}
			}
		}
	})
}

func TestPackKeepsRows(t *testing.T) {
	rows := [][]Datum{{{}, Int(-1), Int[int64](math.MinInt64), Real(-0.1)}, {Text(""), Text("山\x00"), Blob("\xff")}}
	var table []byte
	for _, row := range rows {
		table = Pack(table, row...)
	}
	for _, want := range rows {
		var got []Datum
		if got, table = Unpack(table, nil); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if len(table) > 0 {
		t.Errorf("%d bytes are left", len(table))
	}
}

// A column may hold anything, and a function meets it in the middle of SQLite's own code, which a panic would leave unusable.
func TestNoFunctionPanics(t *testing.T) {
	data := []Datum{
		{}, Int(0), Int(1), Int(-1), Int(14), Int(127), Int[int64](math.MaxInt64), Int[int64](math.MinInt64), Real(0.5), Real(-1e300), Real(math.Inf(1)),
		Text(""), Text("a"), Text("%[a"), Text("\xff"), Text("1:"), Text("m"), Text("-"), Text("2024-02-29"), Text("#,0.0"), Blob(""), Blob("ab"),
	}
	var types []value.Type
	for name := range strings.FieldsSeq("int bigint bit decimal(38,20) money real float char(3) nvarchar(max) binary(2) date time(0) datetime datetimeoffset uniqueidentifier sql_variant") {
		parsed, _ := value.ParseType(name, 1)
		types = append(types, parsed)
	}
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(rapid.SampledFrom(data), 8, 8).Draw(t, "arguments")
		drawn := rapid.SliceOfN(rapid.SampledFrom(types), 9, 9).Draw(t, "types")
		part := rapid.IntRange(year, zoneOffset).Draw(t, "part")
		for name, builtin := range builtins() {
			for count := builtin.Least; count <= min(builtin.Most, len(args)) && builtin.Run != nil; count++ {
				call := Call{Function: &Function{Builtin: builtin, Types: slices.Clone(drawn[:count]), Result: drawn[8]}, Args: slices.Clone(args[:count])}
				if TakesDatePart(name) {
					call.Args[0], call.Types[0] = Int(part), AnyInteger
				}
				if result := call.Scalar(); call.Err == nil && math.IsNaN(result.F) {
					t.Errorf("%s gave NaN", name)
				}
			}
		}
	})
}
