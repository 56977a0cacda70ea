package config

import (
	"bytes"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"sqltoai/engine/textfile"
)

// migration leads from one version of the format to the next. Paths are dotted and in lower case.
// A new option needs none: it goes into options.toml.
type migration struct {
	// removed are the keys and sections that are gone.
	removed []string
	// renamed gives, for the path of a key, its new name in the same section.
	renamed map[string]string
}

// migrations[i] leads from version i+1. There has been only the first.
var migrations []migration

// Version returns the newest file format, which is the one that this release writes.
func Version() int { return 1 + len(migrations) }

// migrate brings the keys of a valid file up to date. What it takes out stays as a comment, and no line moves,
// so that errors name the user's own line numbers.
func migrate(text string, version int) string {
	for i, m := range migrations[version-1:] {
		file := statements(text)
		for j, s := range file {
			file[j].text = m.rewrite(s, fmt.Sprintf("until version %d: ", version+i))
		}
		text = joined(file)
	}
	return text
}

func (m migration) rewrite(s statement, note string) string {
	if s.path != "" && m.removes(s.path) {
		return commentOut(note + s.text)
	}
	if s.heading || !m.edit(s.section, s.values) {
		return s.text
	}
	// What is left is one key, perhaps with tables in it. Dots keep it open to the section's other lines.
	key, value := []string{}, any(s.values)
	for range strings.Count(s.path, ".") - strings.Count(below(s.section, "key"), ".") + 1 {
		inner, _ := value.(map[string]any)
		for name, only := range inner {
			key, value = append(key, name), only
		}
	}
	return strings.Join(key, ".") + " = " + FormatValue(value) + " " + commentOut(note+s.text)
}

func (m migration) removes(path string) bool {
	return slices.ContainsFunc(m.removed, func(gone string) bool { return path == gone || strings.HasPrefix(path, gone+".") })
}

// edit changes a table in place, and reports whether it did.
func (m migration) edit(path string, values map[string]any) (changed bool) {
	for key, value := range maps.Clone(values) {
		at := below(path, key)
		inner, _ := value.(map[string]any)
		items, _ := asTables(value)
		for _, table := range append(items, inner) {
			changed = m.edit(at, table) || changed
		}
		name, renamed := m.renamed[at]
		if renamed || m.removes(at) {
			delete(values, key)
			changed = true
		}
		if renamed {
			values[name] = value
		}
	}
	return changed
}

// Upgraded says what Upgrade did.
type Upgraded struct {
	// From is the version that the file had, or 0 if it named none.
	From int
	// Added counts the options that were added as comments.
	Added int
	// Backup holds the file as it was. It is empty when there was nothing to change.
	Backup string
}

// Upgrade brings a file to the newest version and adds, as comments, the options that it lacks. Values, comments and
// line ends are kept, and the file is saved as UTF-8, after a backup. On an error it is unchanged.
func Upgrade(path string) (Upgraded, error) {
	original, err := textfile.ReadBytes(path, maxFileBytes)
	if err != nil {
		return Upgraded{}, err
	}
	text, err := textfile.Decode(bytes.NewReader(original), path, maxFileBytes)
	if err != nil {
		return Upgraded{}, err
	}
	root, _, err := checkOffline(path, text)
	if err != nil {
		return Upgraded{}, err
	}
	upgraded, added := addOptions(stamp(statements(strings.TrimSuffix(root.doc.text, "\n") + "\n")))
	done := Upgraded{From: root.doc.version, Added: added}
	if done.From == Version() && added == 0 {
		return done, nil
	}
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") && strings.Contains(text, "\n") {
		upgraded = strings.ReplaceAll(strings.ReplaceAll(upgraded, "\r\n", "\n"), "\n", "\r\n")
	}
	done.Backup, err = replaceFile(path, original, upgraded)
	return done, err
}

// stamp sets the version, in its line or else in a new first one.
func stamp(file []statement) []statement {
	line := fmt.Sprintf("version = %d", Version())
	i := slices.IndexFunc(file, func(s statement) bool { return s.path == "version" })
	if i < 0 {
		return slices.Insert(file, 0, statement{text: line + "\n", path: "version"})
	}
	if _, comment, found := strings.Cut(file[i].text, "#"); found {
		file[i].text = line + " #" + comment
	} else {
		file[i].text = line + "\n"
	}
	return file
}

// upgradeAtStart saves what parse has already done in memory, so a file that cannot be written still works.
func upgradeAtStart(path string) {
	if done, err := Upgrade(path); err != nil {
		slog.Warn("the configuration has an older version, and could not be upgraded", "error", err)
	} else if done.Backup != "" {
		slog.Info("the configuration was upgraded", "file", path, "version", Version(), "backup", done.Backup)
	}
}
