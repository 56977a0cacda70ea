package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
)

// statement is a heading, a key with its value, a comment or a blank line, as the file spells it.
// Editing a file by statements keeps what a decoder and an encoder would lose.
type statement struct {
	text    string
	heading bool
	// path is the heading's or the key's, dotted and in lower case. It is empty for a comment or a blank line.
	path string
	// section is the path of the heading in force, and values holds the key below it.
	section string
	values  map[string]any
}

// statements splits a valid file. A statement ends at the first line with which it is valid by itself.
func statements(text string) []statement {
	var all []statement
	var section string
	start, end := 0, 0
	for line := range strings.Lines(text) {
		first := start == end
		end += len(line)
		if !first && !strings.ContainsAny(line, "]}") && !strings.Contains(line, `"""`) && !strings.Contains(line, "'''") {
			continue
		}
		if s, ok := readStatement(text[start:end], section); ok {
			all, section, start = append(all, s), s.section, end
		}
	}
	return all
}

func readStatement(text, section string) (statement, bool) {
	s := statement{text: text, section: section}
	parsed, err := toml.Decode(text, &s.values)
	if err != nil || len(parsed.Keys()) == 0 {
		return s, err == nil
	}
	key := slices.MinFunc(parsed.Keys(), func(a, b toml.Key) int { return len(a) - len(b) })
	s.path = strings.ToLower(strings.Join(key, "."))
	if s.heading = strings.HasPrefix(strings.TrimSpace(text), "["); s.heading {
		s.section = s.path
	} else {
		s.path = below(section, s.path)
	}
	return s, true
}

func below(path, key string) string { return strings.TrimPrefix(path+"."+strings.ToLower(key), ".") }

func commentOut(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString("# " + line)
	}
	return out.String()
}

// FormatValue spells a string, a number, a flag, or a list or map of those, as TOML on one line.
func FormatValue(value any) string {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, `\`) && !strings.Contains(value, "'") && !strings.ContainsFunc(value, unicode.IsControl) {
			return "'" + value + "'"
		}
		quoted, _ := toml.Marshal(value) // a string always encodes
		return string(quoted)
	case []string:
		return formatList(value)
	case []any:
		return formatList(value)
	case map[string]any:
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, toml.Key{key}.String()+" = "+FormatValue(value[key]))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	return fmt.Sprint(value)
}

func formatList[T any](items []T) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = FormatValue(item)
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}
