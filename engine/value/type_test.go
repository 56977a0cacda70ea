package value_test

import (
	"testing"
	"time"

	"sqltoai/engine/value"
)

func TestTypesAreSpelledAsDeclared(t *testing.T) {
	for declaration, want := range map[string]string{
		"NUMERIC(10, 2)": "decimal(10,2)", "decimal": "decimal(18,0)", "varchar": "varchar(30)", "nvarchar(MAX)": "nvarchar(max)",
		"sysname": "nvarchar(128)", "float(24)": "real", "time": "time(7)", "vector(3)": "vector(3)", "timestamp": "rowversion",
		"nvarchar(4001)": "", "char(max)": "", "int(4)": "", "decimal(5,6)": "", "varchar(10": "", "string": "",
	} {
		got, err := value.ParseType(declaration, 30)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%s: got %v, %v; want %q", declaration, got, err, want)
		}
	}
}

func TestMomentsShowOnlyThePartsOfTheirType(t *testing.T) {
	moment := time.Date(2024, 3, 1, 10, 0, 0, 123456700, time.FixedZone("", 19800))
	for base, want := range map[value.Base]string{
		value.Date: "2024-03-01", value.Time: "10:00:00.1234567", value.DateTime: "2024-03-01T10:00:00.123",
		value.DateTime2: "2024-03-01T10:00:00.1234567", value.DateTimeOffset: "2024-03-01T10:00:00.1234567+05:30",
	} {
		if got := value.OfTime(moment, value.Type{Base: base}).String(); got != want {
			t.Errorf("%s: got %s, want %s", base, got, want)
		}
	}
}
