package tools

import (
	"strconv"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/plain"
	"sqltoai/engine/tsql"
	"sqltoai/engine/wording"
)

// nameOf returns an object's name as Markdown that reads as a query would write it.
func nameOf(o *catalog.Object) string { return plain.Markdown(o.FullName()) }

// quotedName is nameOf for a column or any other name of one part.
func quotedName(name string) string { return plain.Markdown(tsql.QuoteIfNeeded(name)) }

func joined[T any](list []T, spell func(T) string) string {
	spelled := make([]string, len(list))
	for i, item := range list {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, ", ")
}

// phrases joins those that are not empty.
func phrases(separator string, all ...string) (text string) {
	for _, phrase := range all {
		if text != "" && phrase != "" {
			text += separator
		}
		text += phrase
	}
	return text
}

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func yesOrNo(holds bool) string {
	if holds {
		return "Yes"
	}
	return "No"
}

// counted returns "1 row" or "2000 rows", as a query would write the number, and nothing for an unknown one.
func counted[N int | int64](n N, noun string) string {
	return when(n >= 0, wording.WithNoun(strconv.FormatInt(int64(n), 10), noun))
}

func rowCountOf(o *catalog.Object) int64 {
	if o.Kind != catalog.Table {
		return -1
	}
	return o.RowCount
}

// briefBytes bounds a description in a list. sql_get_schema gives it whole.
const briefBytes = 160

func brief(description string) string {
	return plain.Markdown(clip(strings.Join(strings.Fields(description), " "), briefBytes))
}
