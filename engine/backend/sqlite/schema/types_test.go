package schema

import "testing"

func TestTypeOf(t *testing.T) {
	for declared, want := range map[string]string{
		"INTEGER": "int", "int(11)": "int", "UNSIGNED BIG INT": "bigint", "tinyint(1)": "bit", "BOOLEAN": "bit",
		"NUMERIC(10, 2)": "decimal(10,2)", "NUMBER(9)": "decimal(9,0)", "NUMERIC": "float", "DOUBLE PRECISION": "float", "REAL": "float",
		"NVARCHAR(40)": "nvarchar(40)", "VARCHAR": "nvarchar(max)", "VARCHAR(99999)": "nvarchar(max)", "TEXT": "nvarchar(max)", "CLOB": "nvarchar(max)",
		"DATETIME": "datetime", "datetime(6)": "datetime2(7)", "TIMESTAMP": "datetime2(7)", "TIMESTAMP WITH TIME ZONE": "datetimeoffset(7)",
		"BLOB": "varbinary(max)", "UUID": "uniqueidentifier", "VECTOR(8)": "vector(8)", "JSON": "json",
		"": "sql_variant", "ANY": "sql_variant", "POINT": "sql_variant", "STRING": "sql_variant", "NUM": "sql_variant",
		"ROWVERSION": "varbinary(max)",
	} {
		if got := typeOf(declared).String(); got != want {
			t.Errorf("%q is %s, want %s", declared, got, want)
		}
	}
}
