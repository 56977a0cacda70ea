package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxParameters is how many parameters one query may have. SQL Server takes 2,100, and we add some of our own.
const MaxParameters = 2000

// ErrTooManyParameters is the error of ParseParameters past MaxParameters.
var ErrTooManyParameters = errors.New("there are more than 2000 parameters; pass a long list as one JSON text and read it with OPENJSON")

var errNotAnObject = errors.New(`parameters must be a JSON object such as {"id": 7, "code": {"value": "A1", "dbType": "varchar(20)"}}`)

// ParseParameters reads a JSON object of names and values, in its order. Nothing, null and {} are no parameters.
// Each value is as for ParseParameter. Names are identifiers, so they are safe to write into SQL.
func ParseParameters(raw json.RawMessage) ([]Parameter, error) {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		return nil, nil
	}
	var parameters []Parameter
	seen := map[string]bool{}
	err := eachMember(raw, func(key string, member json.RawMessage) error {
		name := strings.TrimPrefix(key, "@")
		folded := strings.ToLower(strings.ToUpper(name))
		switch {
		case len(parameters) == MaxParameters:
			return ErrTooManyParameters
		case !IsParameterName(name):
			return fmt.Errorf("%.40q cannot name a parameter: use at most 127 letters, digits and underscores", key)
		case seen[folded]:
			return fmt.Errorf("parameter @%s is given twice; names ignore case, and the @ is optional", name)
		}
		seen[folded] = true
		parameter, err := ParseParameter(name, member)
		if err != nil {
			return fmt.Errorf("parameter @%s: %w", name, err)
		}
		parameters = append(parameters, parameter)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return parameters, nil
}

// eachMember visits the members of a JSON object in order, repeated keys too.
func eachMember(object []byte, visit func(key string, member json.RawMessage) error) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if start, _ := decoder.Token(); start != json.Delim('{') || !json.Valid(object) {
		return errNotAnObject
	}
	for decoder.More() {
		var member json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&member) != nil {
			return errNotAnObject
		}
		if err := visit(key.(string), member); err != nil {
			return err
		}
	}
	return nil
}

// IsParameterName reports whether "@" and name make one variable, and so can be written into SQL.
func IsParameterName(name string) bool {
	foreign := func(r rune) bool {
		return r > 0xFFFF || !unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.Mc) && !strings.ContainsRune("_@#$", r)
	}
	return name != "" && name[0] != '@' && utf8.RuneCountInString(name) < 128 && !strings.ContainsFunc(name, foreign)
}

// ParseParameter reads one JSON value: null, true, false, a number, a string, or an object with such a "value",
// an optional "dbType" and an optional "masked". A null without a dbType has the type Unknown.
func ParseParameter(name string, raw json.RawMessage) (Parameter, error) {
	given, err := readGiven(bytes.TrimSpace(raw))
	if err != nil {
		return Parameter{}, err
	}
	parameter, err := given.parameter()
	parameter.Name, parameter.Masked = name, given.masked
	return parameter, err
}

// given is a parameter as its caller wrote it.
type given struct {
	kind   byte // the first byte of the JSON value
	text   string
	dbType string
	masked *bool
}

func readGiven(raw json.RawMessage) (g given, err error) {
	if bytes.HasPrefix(raw, []byte("{")) {
		if raw, err = g.readObject(raw); err != nil {
			return g, err
		}
	}
	if !json.Valid(raw) {
		return g, errors.New(`"value" is missing; write null for NULL`)
	}
	if g.kind, g.text = raw[0], string(raw); g.kind == '"' {
		err = json.Unmarshal(raw, &g.text)
	}
	return g, err
}

func (g *given) readObject(object []byte) (inner json.RawMessage, err error) {
	seen := map[string]bool{}
	err = eachMember(object, func(key string, member json.RawMessage) error {
		folded := strings.ToLower(key)
		switch {
		case seen[folded]:
			return fmt.Errorf("%q is given twice", key)
		case folded == "value":
			inner = member
		case folded == "dbtype":
			if json.Unmarshal(member, &g.dbType) != nil {
				return errors.New(`"dbType" must be a name such as "AnsiString" or "decimal(18,2)"`)
			}
		case folded == "masked":
			if json.Unmarshal(bytes.Trim(member, `"`), &g.masked) != nil {
				return errors.New(`"masked" must be true or false`)
			}
		default:
			return fmt.Errorf(`%.40q is not one of "value", "dbType" and "masked"`, key)
		}
		seen[folded] = true
		return nil
	})
	return inner, err
}

func (g given) parameter() (Parameter, error) {
	pseudonym := g.masked != nil && *g.masked
	if g.dbType == "" || strings.EqualFold(g.dbType, "object") { // .NET's word for "any type"
		if pseudonym && g.kind == '"' {
			return TextParameter("", g.text), nil
		}
		return g.inferred()
	}
	t, err := declaredType(g.dbType, g.text)
	switch {
	case err != nil || g.kind == 'n':
		return Parameter{Type: t}, err
	case (g.kind == '[' || g.kind == '{') && t.Base != Vector && t.Base != JSON:
		return Parameter{}, errNotScalar
	}
	parsed, err := Parse(g.text, t)
	if err != nil && g.kind == '"' && (pseudonym || g.masked == nil) {
		text := TextParameter("", g.text)
		text.Misfit = err
		return text, nil
	}
	return Parameter{Type: t, Value: parsed}, err
}

var errNotScalar = errors.New("a parameter holds one value; for a list, write IN (@a, @b) with a parameter for each")

func (g given) inferred() (Parameter, error) {
	switch g.kind {
	case 'n':
		return Parameter{}, nil
	case 't', 'f':
		return Parameter{Type: Type{Base: Bit}, Value: OfBool(g.kind == 't')}, nil
	case '"':
		return inferredFromText(g.text), nil
	case '[', '{':
		return Parameter{}, errNotScalar
	}
	types := []Type{DecimalFor(g.text)}
	switch {
	case strings.ContainsAny(g.text, "eE"):
		types = append(types, Type{Base: Float})
	case !strings.Contains(g.text, "."):
		types = []Type{{Base: Int}, {Base: BigInt}, types[0]}
	}
	for _, t := range types {
		if parsed, err := Parse(g.text, t); err == nil {
			return Parameter{Type: t, Value: parsed}, nil
		}
	}
	return Parameter{}, errors.New(`the number does not fit 38 digits; to round it, add "dbType": "float"`)
}

func inferredFromText(text string) Parameter {
	// Eight digits are more often a document number than a date, and the server reads them as either.
	if moment, t, ok := ParseTime(text); ok && strings.ContainsAny(text, "-:") {
		return Parameter{Type: t, Value: OfTime(moment, t), Text: text}
	}
	if guid, err := parseGUID(text); err == nil {
		return Parameter{Type: Type{Base: UniqueIdentifier}, Value: guid, Text: text}
	}
	return TextParameter("", text)
}

// declaredType returns the type that dbType names. One without a size gets a size that holds text whole.
func declaredType(dbType, text string) (Type, error) {
	declaration := cmp.Or(sqlNameOf(dbType), dbType)
	t, err := ParseType(declaration, 0)
	if err != nil {
		return Type{}, fmt.Errorf(`dbType %.40q is neither a .NET DbType such as "AnsiString" nor a valid SQL type such as "decimal(18,2)"`, dbType)
	}
	if t.Length != 0 || strings.Contains(declaration, "(") {
		return t, nil
	}
	switch t.Base {
	case Decimal:
		t = DecimalFor(text)
	case Char, NChar:
		t.Length = int32(min(max(lengthIn(text, t), 1), int(t.LongestLength())))
	case VarChar, NVarChar, VarBinary:
		if t.Length = t.LongestLength(); len(text) > int(t.Length) {
			t.Length = Max
		}
	case Vector:
		t.Length = int32(strings.Count(text, ",") + 1)
	}
	return t, nil
}

// sqlNameOf returns the SQL type for a .NET DbType, or nothing where the two share a name.
func sqlNameOf(dbType string) string {
	switch strings.ToLower(strings.TrimSpace(dbType)) {
	case "ansistring":
		return "varchar"
	case "ansistringfixedlength":
		return "char"
	case "string":
		return "nvarchar"
	case "stringfixedlength":
		return "nchar"
	case "binary":
		return "varbinary"
	case "boolean":
		return "bit"
	case "byte":
		return "tinyint"
	case "sbyte", "int16":
		return "smallint"
	case "uint16", "int32":
		return "int"
	case "uint32", "int64":
		return "bigint"
	case "uint64":
		return "decimal(20,0)"
	case "varnumeric":
		return "decimal"
	case "currency":
		return "money"
	case "single":
		return "real"
	case "double":
		return "float"
	case "guid":
		return "uniqueidentifier"
	}
	return ""
}
