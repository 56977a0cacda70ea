package config

import (
	"fmt"
	"strings"

	"sqltoai/engine/fault"
	"sqltoai/engine/spell"
)

// complain returns the end of a sentence, which the caller starts with where the fault lies. It quotes no value.
func complain(format string, args ...any) error { return fmt.Errorf(format, args...) }

// pair is one setting of a connection string, before variables are expanded.
type pair struct{ key, value string }

// ParseConnectionString reads a string in ADO.NET or URL form, expanding variables in its values.
func ParseConnectionString(text string) (*Connection, error) {
	connection, err := parseConnectionString(text)
	if err != nil {
		return nil, fault.New(fault.BadArgument, "The connection string %v", err)
	}
	return connection, nil
}

func parseConnectionString(text string) (*Connection, error) {
	d := newDraft()
	if err := d.addString(text); err != nil {
		return nil, err
	}
	return d.finish("")
}

func (d *draft) addString(text string) (err error) {
	text = strings.TrimSpace(text)
	_, length := variableAt(text)
	expanded := length > 0 && length == len(text)
	if expanded { // one variable holds the whole string
		if text, err = expand(text, strictly); err != nil {
			return err
		}
	}
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(text), "://")
	var pairs []pair
	if isURL = isURL && !strings.Contains(scheme, "="); isURL {
		pairs, err = splitURL(scheme, rest)
	} else {
		pairs, err = splitADO(text)
	}
	if err != nil {
		return err
	}
	afterPassword := false
	for _, p := range pairs {
		s := findSetting(p.key)
		if s == nil {
			return unknownKey(p.key, afterPassword)
		}
		afterPassword = s.key == "password"
		how := s.expansion()
		if isURL {
			how = inURL
		}
		if !afterPassword && holdsPassword(p.value) { // it would be shown as part of a name
			return complain("has the password inside the setting %s. Is a semicolon missing?", p.key)
		}
		if isURL || !expanded {
			p.value, err = expand(p.value, how)
		}
		if err == nil {
			err = s.set(d, p.value)
		}
		if err != nil {
			return complain("has a setting %s that %v", strings.TrimSpace(p.key), err)
		}
	}
	return nil
}

func holdsPassword(value string) bool {
	return strings.Contains(fold(value), "password=") || strings.Contains(fold(value), "pwd=")
}

const quoteAdvice = `A value with a semicolon goes in quotes: Password="a;b".`

// unknownKey does not quote what follows a password, since it may be the password's own tail.
func unknownKey(key string, afterPassword bool) error {
	hint := spell.Suggest(spell.Near(key, settingNames(), 1), "Remove it.")
	if afterPassword {
		return complain("has an unknown setting right after the password. %s %s", hint, quoteAdvice)
	}
	// A URL without its scheme, or a password without its equals sign.
	if strings.ContainsAny(key, ":@/") || strings.HasPrefix(fold(key), "password") || strings.HasPrefix(fold(key), "pwd") {
		return complain("must look like Server=host;User Id=name;Password=... or sqlserver://name:password@host.")
	}
	return complain("has the unknown setting %.40q. %s", key, hint)
}

// splitADO follows SqlClient: a value is quoted only if it starts with a quote, which it doubles to hold one.
func splitADO(text string) ([]pair, error) {
	var pairs []pair
	for {
		if text = strings.TrimLeft(text, "; \t\r\n"); text == "" {
			return pairs, nil
		}
		key, rest, found := strings.Cut(text, "=")
		if !found || strings.Contains(key, ";") {
			return nil, complain("has a part without =, part %d. Write Key=Value;Key=Value. %s", len(pairs)+1, quoteAdvice)
		}
		value, rest, ok := cutValue(strings.TrimLeft(rest, " \t\r\n"))
		if !ok {
			return nil, complain("has a misplaced quote in part %d. Close the quote before the semicolon, and double a quote inside it.", len(pairs)+1)
		}
		pairs, text = append(pairs, pair{strings.TrimSpace(key), value}), rest
	}
}

func cutValue(text string) (value, rest string, ok bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		value, rest, _ = strings.Cut(text, ";")
		return strings.TrimSpace(value), rest, true
	}
	quote := text[:1]
	for i := 1; i < len(text); i++ {
		if text[i] != quote[0] {
			continue
		}
		if strings.HasPrefix(text[i+1:], quote) {
			i++
			continue
		}
		after, rest, _ := strings.Cut(text[i+1:], ";")
		return strings.ReplaceAll(text[1:i], quote+quote, quote), rest, strings.TrimSpace(after) == ""
	}
	return "", "", false
}

// splitURL reads user:password@host:port/instance?key=value, as go-mssqldb does. It does not use net/url, which
// refuses variables and quotes the password in its errors.
func splitURL(scheme, text string) ([]pair, error) {
	if !strings.EqualFold(scheme, "sqlserver") && !strings.EqualFold(scheme, "mssql") {
		return nil, complain("must start with sqlserver:// or have the form Server=host;User Id=name;Password=...")
	}
	var pairs []pair
	text, query, _ := strings.Cut(text, "?")
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		user, password, _ := strings.Cut(text[:at], ":")
		pairs, text = []pair{{"password", password}, {"user", user}}, text[at+1:]
	}
	host, instance, _ := strings.Cut(text, "/")
	pairs = append(pairs, pair{"host", host})
	if instance = strings.Trim(instance, "/"); instance != "" {
		pairs = append(pairs, pair{"instance", instance})
	}
	for part := range strings.FieldsFuncSeq(query, func(c rune) bool { return c == '&' }) {
		key, value, found := strings.Cut(strings.ReplaceAll(part, "+", "%20"), "=")
		// An @ here may end a password that held a ?, so the key is not named.
		if key = strings.ReplaceAll(key, "%20", " "); !found || findSetting(key) == nil && strings.Contains(query, "@") {
			return nil, complain("has an unreadable part after the ?. Write key=value&key=value, and a ? in a password as %%3F.")
		}
		pairs = append(pairs, pair{key, value})
	}
	return pairs, nil
}
