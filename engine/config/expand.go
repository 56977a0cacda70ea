package config

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"sqltoai/engine/textfile"
)

// expansion says how the text around variables is read.
type expansion int

const (
	strictly   expansion = iota // an unset %NAME% is an error
	inPassword                  // an unset %NAME% within longer text is part of the password
	inURL                       // as inPassword, and %3B is a semicolon
)

// expand replaces ${NAME} and %NAME%; $${ stands for ${. A variable's value is never looked at again.
// Its errors continue a sentence that starts with the setting's name.
func expand(text string, how expansion) (string, error) {
	var out strings.Builder
	for rest := text; rest != ""; {
		name, length := variableAt(rest)
		value, set := lookup(name)
		escaped, isEscape := percentEscape(rest)
		whole := length == len(text)
		switch {
		case strings.HasPrefix(rest, "$${"):
			value, length = "${", 3
		case set:
		case name != "" && (whole || how == strictly):
			return "", complain("uses the environment variable %s, which is not set. Set it for the program that starts sqltoai.", name)
		case name != "" && rest[0] == '$':
			return "", complain("uses an environment variable that is not set. Set it, or write $${ for a plain ${.")
		case how == inURL && isEscape:
			value, length = escaped, 3
		default:
			value, length = rest[:1], 1
		}
		out.WriteString(value)
		rest = rest[length:]
	}
	return out.String(), nil
}

// lookup knows COMPUTERNAME on every system, and where an AI client starts us with few variables.
func lookup(name string) (string, bool) {
	value, set := os.LookupEnv(name)
	if !set && strings.EqualFold(name, "COMPUTERNAME") {
		host, err := os.Hostname()
		return host, err == nil
	}
	return value, set
}

// ExpandWindows replaces each %NAME% that is set, as Windows does. It also returns the first name that is not.
func ExpandWindows(text string) (expanded, unset string) {
	var out strings.Builder
	for text != "" {
		name, length := variableAt(text)
		value, set := lookup(name)
		if text[0] == '%' && !set {
			unset = cmp.Or(unset, name)
		}
		if text[0] != '%' || !set {
			value, length = text[:1], 1
		}
		out.WriteString(value)
		text = text[length:]
	}
	return out.String(), unset
}

func percentEscape(text string) (string, bool) {
	if len(text) < 3 || text[0] != '%' {
		return "", false
	}
	plain, err := url.PathUnescape(text[:3])
	return plain, err == nil
}

// variableAt returns the name and the written length of the variable that text starts with, if any.
func variableAt(text string) (name string, length int) {
	const longestName = 256
	text = text[:min(len(text), longestName)]
	for _, marks := range [][2]string{{"${", "}"}, {"%", "%"}} {
		if rest, opens := strings.CutPrefix(text, marks[0]); opens {
			if name, _, closes := strings.Cut(rest, marks[1]); closes && IsVariableName(name) {
				return name, len(marks[0]) + len(name) + len(marks[1])
			}
		}
	}
	return "", 0
}

// IsVariableName reports whether ${name} would be expanded.
func IsVariableName(name string) bool {
	for i, c := range strings.TrimSuffix(name, "(x86)") {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if digit := '0' <= c && c <= '9'; !letter && (i == 0 || !digit) {
			return false
		}
	}
	return name != ""
}

func resolvePath(path, folder string) string {
	switch path = textfile.ExpandHome(path); {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}
