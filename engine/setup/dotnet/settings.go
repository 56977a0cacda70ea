package dotnet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/jsonc"

	"sqltoai/engine/fault"
	"sqltoai/engine/textfile"
)

const (
	maxFileBytes = 4 << 20
	maxDepth     = 64 // as in .NET
)

// setting is a value of the file. As in .NET it is text, under a path such as SqlToAi:Databases:ReadOnly:0.
type setting struct {
	path, text string
	taken      bool
}

// settings is the file, and the first fault found in a value.
type settings struct {
	file   string
	all    []*setting
	byPath map[string]*setting // in lower case
	err    error
}

// readSettings takes what .NET takes: comments, a comma at the end of a list, and keys in any case.
func readSettings(file string) (*settings, error) {
	text, err := textfile.Read(file, maxFileBytes)
	if err != nil {
		return nil, err
	}
	data := jsonc.ToJSON([]byte(text))
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, fault.New(fault.BadArgument, "%s is neither UTF-8 nor UTF-16 with a byte order mark. Save it as UTF-8.", file)
	}
	s := &settings{file: file, byPath: map[string]*setting{}}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fault.New(fault.BadArgument, "%s is empty. Name the appsettings.json that SqlToAi reads.", file)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	// The library's words quote the text, which may be a password.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, fault.New(fault.BadArgument, `%s, line %d: this is not valid JSON. Check the commas and the quotes; a backslash is written \\.`,
			file, 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")))
	}
	if err := s.flatten(decoder, "", 0); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *settings) flatten(decoder *json.Decoder, path string, depth int) error {
	if depth > maxDepth {
		return fault.New(fault.OverLimit, "%s is nested deeper than %d levels.", s.file, maxDepth)
	}
	token, err := decoder.Token()
	opening, nested := token.(json.Delim)
	if err != nil || token == nil {
		return err
	}
	if !nested {
		return s.add(path, fmt.Sprint(token))
	}
	if !decoder.More() && opening == '[' { // an empty list still tells which release wrote the file
		err = s.add(path, "")
	}
	for i := 0; decoder.More() && err == nil; i++ {
		var key any = i
		if opening == '{' {
			key, _ = decoder.Token() // the text is valid
		}
		err = s.flatten(decoder, strings.TrimPrefix(fmt.Sprint(path, ":", key), ":"), depth+1)
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}

func (s *settings) add(path, text string) error {
	if s.byPath[strings.ToLower(path)] != nil {
		return fault.New(fault.BadArgument, "%s sets %.80s twice. Keep one.", s.file, path)
	}
	added := &setting{path: path, text: text}
	s.all, s.byPath[strings.ToLower(path)] = append(s.all, added), added
	return nil
}

// section is a path in the file.
type section struct {
	*settings
	path string
}

func (s section) in(key string) section { return section{s.settings, s.path + ":" + key} }

// name returns the path as the report shows it.
func (s section) name() string {
	_, name, _ := strings.Cut(s.path, ":")
	return strings.ReplaceAll(name, ":", ".")
}

// below visits the settings under the path, each with the rest of its own.
func (s section) below(visit func(rest string, found *setting)) {
	prefix := s.path + ":"
	for _, found := range s.all {
		if len(found.path) >= len(prefix) && strings.EqualFold(found.path[:len(prefix)], prefix) {
			visit(found.path[len(prefix):], found)
		}
	}
}

// keys returns the names directly below the path, in lower case.
func (s section) keys() []string {
	var keys []string
	s.below(func(rest string, _ *setting) {
		key, _, _ := strings.Cut(strings.ToLower(rest), ":")
		keys = append(keys, key)
	})
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s section) mentions(key string) bool {
	return s.byPath[strings.ToLower(s.in(key).path)] != nil || len(s.in(key).keys()) > 0
}

// skip takes everything under the path, so that it is not reported.
func (s section) skip() { s.below(func(_ string, found *setting) { found.taken = true }) }

// text returns a value, which is empty if it is absent or blank.
func (s section) text(key string) string {
	found := s.byPath[strings.ToLower(s.in(key).path)]
	if found == nil {
		return ""
	}
	if found.taken = true; strings.TrimSpace(found.text) == "" {
		return ""
	}
	return found.text
}

func (s section) list(key string) []string {
	var items []string
	s.in(key).below(func(rest string, found *setting) {
		if !strings.Contains(rest, ":") {
			items, found.taken = append(items, found.text), true
		}
	})
	return items
}

func (s section) fail(key, format string, args ...any) {
	if s.err == nil {
		s.err = fault.New(fault.BadArgument, "%s: %s %s", s.file, s.in(key).name(), fmt.Sprintf(format, args...))
	}
}

func (s section) flag(key string, otherwise bool) bool {
	switch strings.ToLower(strings.TrimSpace(s.text(key))) {
	case "true":
		return true
	case "false":
		return false
	case "":
	default:
		s.fail(key, "must be true or false.")
	}
	return otherwise
}

func (s section) number(key string, otherwise int) int {
	text := strings.TrimSpace(s.text(key))
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		s.fail(key, "must be a whole number.")
	}
	return int(n)
}
