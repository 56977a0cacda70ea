package mssql

import (
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/value"
)

// call returns what to hand the driver. With parameters that is our own call of sp_executesql, because the driver
// would declare each by its value: it has no decimal, and sends varchar as UTF-8 whatever the collation.
// The server converts each value from its type on the wire to the declared one.
func (r request) call() (string, []driver.NamedValue, error) {
	if len(r.parameters) == 0 {
		// The driver takes a single word for a procedure's name, unless a line ends after it.
		if !strings.ContainsAny(r.sql, "\n;") {
			return r.sql + "\n", nil, nil
		}
		return r.sql, nil, nil
	}
	declarations := make([]string, len(r.parameters))
	arguments := make([]driver.NamedValue, 2+len(r.parameters))
	for i, p := range r.parameters {
		if !value.IsParameterName(p.Name) {
			return "", nil, fault.New(fault.BadArgument, "%q cannot be a parameter's name. Use letters, digits and underscores.", p.Name)
		}
		onWire, err := wireValue(p)
		if err != nil {
			return "", nil, err
		}
		declarations[i] = declaration(p)
		arguments[2+i].Value = onWire // by position, so that no name can clash with the procedure's own
	}
	arguments[0].Value, arguments[1].Value = r.sql, strings.Join(declarations, ",")
	return "sp_executesql", arguments, nil
}

// declaration gives a NULL without a type the one that converts to most others.
func declaration(p value.Parameter) string {
	if p.Type.Base == value.Unknown {
		p.Type = value.TextParameter("", "").Type
	}
	// The server caches plans by their exact text. Were one shared with a value in clear, whether it was compiled
	// for another value would answer a guess.
	if p.Resolved {
		return "@" + p.Name + "  " + p.Type.String()
	}
	return "@" + p.Name + " " + p.Type.String()
}

// wireValue sends decimals, dates and GUIDs as their spelling, which converts exactly in every language.
func wireValue(p value.Parameter) (driver.Value, error) {
	binary := p.Type.Family() == value.BinaryFamily
	switch form := p.Value.Form(); {
	case form == value.NullForm && binary:
		return []byte(nil), nil
	case form == value.NullForm:
		return sql.NullString{}, nil
	case form == value.BoolForm:
		return p.Value.Int() != 0, nil
	case form == value.IntForm:
		return p.Value.Int(), nil
	case form == value.FloatForm:
		return p.Value.Float(), nil
	case binary:
		data, err := hex.DecodeString(strings.TrimPrefix(p.Value.String(), "0x"))
		if err != nil {
			return nil, fault.Wrap(err, fault.BadArgument, "The parameter @%s is binary. Write its value as 0x and pairs of hex digits.", p.Name)
		}
		return append([]byte{}, data...), nil // not nil, which is NULL
	}
	return p.Value.String(), nil
}
