package guard

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sqltoai/engine/tsql"
)

const forbiddenFormat = "%v is not allowed: it %s. Query tables, views and the catalog instead."

// forbiddenFamilies are the system functions that reach beyond tables, by the starts of their names.
var forbiddenFamilies = []struct {
	reason   string
	prefixes []string
}{
	{"reads the transaction log or a backup", []string{"fn_dblog", "fn_full_dblog", "fn_dump_dblog", "fn_dbslog", "fn_filelog"}},
	{"reads traces or audits", []string{
		"fn_trace_gettable", "fn_xe_file_target_read_file", "fn_xe_telemetry_blob_target_read_file", "fn_msxe_read_event_stream",
		"fn_get_audit_file",
	}},
	{"reads the server's files", []string{
		"dm_os_enumerate_filesystem", "dm_os_file_exists", "fn_db_backup_file_snapshots", "fn_rowdumpcracker",
		"get_filestream_transaction_context",
	}},
	{"compiles SQL text that cannot be checked", []string{"dm_exec_describe_first_result_set"}},
	{"calls another service", []string{"ai_generate_embeddings", "ai_generate_response", "invoke_external_api"}},
	{"exports a private key", []string{"certprivatekey"}},
}

// forbidden returns why a system function of this name must not run, or "".
func forbidden(name string) string {
	name = fold(name)
	for _, family := range forbiddenFamilies {
		for _, prefix := range family.prefixes {
			if strings.HasPrefix(name, prefix) {
				return family.reason
			}
		}
	}
	return ""
}

// forbiddenFunction is forbidden for a whole name. The schema does not excuse it, since the server finds system
// functions under dbo and under none.
func forbiddenFunction(name tsql.Name) string {
	object, schema := fold(name.Object), fold(name.Schema)
	if (strings.HasPrefix(object, "xp_") || strings.HasPrefix(object, "sp_")) && (schema == "sys" || fold(name.Database) == "master") {
		return "is a system procedure"
	}
	return forbidden(object)
}

// fold returns what is left of a name under the most forgiving collation: it ignores letter case, width, accents,
// spaces at the end and the characters that have no weight, here all that do not decompose to ASCII.
func fold(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf || r < ' ' || r == unicode.MaxASCII }) {
		name = strings.Map(func(r rune) rune {
			if r = unicode.ToUpper(r); r < ' ' || r >= unicode.MaxASCII {
				return -1
			}
			return r
		}, norm.NFKD.String(name))
	}
	return strings.ToLower(strings.TrimRight(name, " "))
}
