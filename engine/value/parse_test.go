package value

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const refused = "refused"

func TestParse(t *testing.T) {
	for _, c := range [][3]string{
		{"bit", "TRUE", "true"}, {"bit", "0", "false"}, {"bit", "2", refused},
		{"tinyint", "255", "255"}, {"tinyint", "256", refused}, {"tinyint", "-1", refused},
		{"int", " +0012.00 ", "12"}, {"int", "1e3", "1000"}, {"int", "12.5", refused}, {"int", "2147483648", refused},
		{"int", "", refused}, {"int", "1 2", refused}, {"int", "1_000", refused}, {"int", "-+1", refused},
		{"bigint", "-9223372036854775808", "-9223372036854775808"}, {"bigint", "9223372036854775808", refused},
		{"decimal(5,2)", "1.5", "1.50"}, {"decimal(5,2)", "-0.0", "0.00"}, {"decimal(5,2)", "125e-2", "1.25"},
		{"decimal(5,2)", "1.005", refused}, {"decimal(5,2)", "1000", refused}, {"decimal(5,2)", "1,5", refused},
		{"decimal(3,3)", "-.5e-1", "-0.050"}, {"decimal(5,2)", "1e999999999", refused},
		{"decimal(38,9)", "12345678901234567890.123456789", "12345678901234567890.123456789"},
		{"money", "12.5", "12.5000"}, {"money", "922337203685477.5808", refused}, {"smallmoney", "214748.3648", refused},
		{"real", "0.1", "0.1"}, {"real", "1e39", refused}, {"float", "NaN", refused}, {"float", "0x1p2", refused},
		{"date", "20240229", "2024-02-29"}, {"date", "2023-02-29", refused}, {"date", "0000-01-01", refused},
		{"date", "2024-03-01T00:00:00Z", "2024-03-01"}, {"date", "2024-03-01 00:01", refused}, {"date", "10:00", refused},
		{"time", "10:00", "10:00:00"}, {"time", "24:00", refused}, {"time(0)", "10:00:00.5", refused},
		{"datetime", "2024-03-01 10:00:00.997", "2024-03-01T10:00:00.997"}, {"datetime", "2024-03-01 23:59:59.999", refused},
		{"datetime", "1752-12-31", refused}, {"smalldatetime", "2024-03-01T10:00:01", refused},
		{"datetime2", "2024-03-01T10:00:00.12345678", refused}, {"datetime2", "2024-03-01T10:00+01:00", refused},
		{"datetimeoffset", "2024-03-01 10:00:00.1234567 +05:30", "2024-03-01T10:00:00.1234567+05:30"},
		{"datetimeoffset", "2024-03-01T10:00-0800", "2024-03-01T10:00:00-08:00"}, {"datetimeoffset", "2024-03-01T10:00+15:00", refused},
		{"uniqueidentifier", "{00112233-4455-6677-8899-aabbccddeeff}", "00112233-4455-6677-8899-AABBCCDDEEFF"},
		{"uniqueidentifier", "00112233445566778899aabbccddeeff", refused},
		{"varbinary(2)", "0X0a1b", "0x0A1B"}, {"varbinary(1)", "0x0A1B", refused}, {"varbinary(2)", "0xA1B", refused},
		{"nvarchar(3)", " 山田", " 山田"}, {"nvarchar(1)", "😀", refused}, {"varchar(2)", "Abel", refused},
	} {
		declared, _ := ParseType(c[0], 1)
		parsed, err := Parse(c[1], declared)
		got := parsed.String()
		if err != nil {
			got = refused
			if len(c[1]) > 3 && strings.Contains(err.Error(), c[1]) {
				t.Errorf("the error quotes the value: %v", err)
			}
		}
		if got != c[2] {
			t.Errorf("%q as %s = %s (%v), want %s", c[1], c[0], got, err, c[2])
		}
	}
}

func TestWhatIsShownParsesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", 60*rapid.IntRange(-840, 840).Draw(t, "offset"))
		moment := time.Unix(rapid.Int64Range(-6e10, 2e11).Draw(t, "second"), 100*rapid.Int64Range(0, 9999999).Draw(t, "ticks")).In(zone)
		shown := map[Type]Value{
			{Base: BigInt}:                 OfInt(rapid.Int64().Draw(t, "int")),
			{Base: Float}:                  OfFloat(rapid.Float64().Draw(t, "float")),
			{Base: VarBinary, Length: Max}: OfBytes(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")),
		}
		for _, base := range []Base{Date, Time, DateTime2, DateTimeOffset} {
			shown[Type{Base: base, Scale: 7}] = OfTime(moment, Type{Base: base})
		}
		for declared, want := range shown {
			if got, err := Parse(want.String(), declared); got != want {
				t.Fatalf("%s as %s = %s (%v)", want, declared, got, err)
			}
		}
	})
}

func TestParameterTypes(t *testing.T) {
	for _, c := range [][2]string{
		{`null`, "unknown "}, {`true`, "bit true"}, {`7`, "int 7"}, {`9007199254740993`, "bigint 9007199254740993"},
		{`99999999999999999999`, "decimal(20,0) 99999999999999999999"}, {`0.10`, "decimal(2,2) 0.10"},
		{`1.5e2`, "decimal(3,0) 150"}, {`1e-300`, "float 1e-300"}, {`"7"`, "nvarchar(4000) 7"},
		{`"2024-03-01"`, "date 2024-03-01"}, {`"20240301"`, "nvarchar(4000) 20240301"}, {`"10:00"`, "time(7) 10:00:00"},
		{`"2024-03-01T10:00:00Z"`, "datetimeoffset(7) 2024-03-01T10:00:00+00:00"},
		{`"00112233-4455-6677-8899-aabbccddeeff"`, "uniqueidentifier 00112233-4455-6677-8899-AABBCCDDEEFF"},
		{`{"value": "A1", "dbType": "ansiSTRING"}`, "varchar(8000) A1"}, {`{"Value": 10, "DbType": "VARCHAR(20)"}`, "varchar(20) 10"},
		{`{"value": "A1", "dbType": "StringFixedLength"}`, "nchar(2) A1"}, {`{"value": "1.25", "dbType": "Decimal"}`, "decimal(3,2) 1.25"},
		{`{"value": null, "dbType": "Int32"}`, "int "}, {`{"value": [1,2], "dbType": "vector"}`, "vector(2) [1,2]"},
		{`{"value": "§§§T1§§§", "dbType": "date", "masked": true}`, "nvarchar(4000) §§§T1§§§"},
	} {
		parameters, err := ParseParameters([]byte(`{"@p": ` + c[0] + `}`))
		if err != nil {
			t.Fatalf("%s: %v", c[0], err)
		}
		if p := parameters[0]; p.Name != "p" || p.Type.String()+" "+p.Value.String() != c[1] {
			t.Errorf("%s = %+v, want %s", c[0], p, c[1])
		}
	}
}

func TestParametersKeepTheCallersWords(t *testing.T) {
	p, err := ParseParameters([]byte(`{"b": "2024-03-01 10:00", "a": {"value": "A", "masked": false}}`))
	if err != nil || p[0].Text != "2024-03-01 10:00" || p[0].Masked != nil || p[1].Masked == nil || *p[1].Masked {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestBadParameters(t *testing.T) {
	for _, c := range [][2]string{
		{`[1]`, "JSON object"}, {`{"a": 1} 2`, "JSON object"}, {`{"id": 1, "@ID": 2}`, "twice"}, {`{"a": 1, "a": 1}`, "twice"},
		{`{"a int; --": 1}`, "cannot name"}, {`{"@@version": 1}`, "cannot name"}, {`{"": 1}`, "cannot name"},
		{`{"a": [1, 2]}`, "one value"}, {`{"a": {"dbType": "int"}}`, `"value" is missing`}, {`{"a": {"value": 1, "type": "int"}}`, `"type"`},
		{`{"a": {"value": 1, "dbType": "Strng"}}`, "Strng"}, {`{"a": {"value": "Abel", "dbType": "varchar(2)", "masked": false}}`, "too long"},
		{`{"a": {"value": 1, "masked": "yes"}}`, "true or false"}, {`{"a": 1` + strings.Repeat("0", 38) + `}`, "38 digits"},
	} {
		if _, err := ParseParameters([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[1])
		}
	}
	var many strings.Builder
	for i := range MaxParameters {
		fmt.Fprintf(&many, `"p%d": 1, `, i)
	}
	if _, err := ParseParameters([]byte(`{` + many.String() + `"last": 1}`)); !errors.Is(err, ErrTooManyParameters) {
		t.Errorf("got %v", err)
	}
}

func TestParameterNamesAreThoseThatLexAsOneVariable(t *testing.T) {
	for name, want := range map[string]bool{"id": true, "größe_2": true, "नाम": true, "": false, "@id": false, "a b": false, "a;--": false, "𝐀": false} {
		if IsParameterName(name) != want {
			t.Errorf("%q: got %t", name, !want)
		}
	}
}
