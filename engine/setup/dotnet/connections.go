package dotnet

import (
	"cmp"
	"os"
	"strings"

	"sqltoai/engine/config"
	"sqltoai/engine/fault"
	"sqltoai/engine/setup"
	"sqltoai/engine/textfile"
)

func (m *importer) mainConnection() {
	s := m.server
	if s.text("Server") == "" {
		s.text("IntegratedSecurity")
		m.note("The file names no server. Set %s, or add host and a login under [server].", config.EnvConnectionString)
		return
	}
	m.connection(s, "server", setup.PasswordVariable)
	// Earlier releases used the second name for this.
	m.carry(s, "ConnectTimeoutSeconds", min(max(s.number("CommandTimeoutSeconds", 30), 0), maxConnectSeconds), "server", "connect_timeout_seconds", 0, maxConnectSeconds)
}

const maxConnectSeconds = 86400

// connection carries a section's server and login. Its password goes into a variable.
func (m *importer) connection(s section, to, variable string) {
	host := s.text("Server")
	m.File.Set(to, "host", literal(host))
	user, password := s.text("UserId"), s.text("Password")
	// The first releases had no IntegratedSecurity, and went by the lack of a user.
	if s.flag("IntegratedSecurity", user == "") {
		m.File.Set(to, "login", "windows")
	} else {
		m.File.Set(to, "login", "sql")
		m.File.Set(to, "user", literal(user))
		m.password(s, password, to, variable)
	}
	// Until servers had names, SqlToAi trusted any certificate.
	if s.flag("TrustServerCertificate", m.alias == "") {
		m.File.Set(to, "trust_server_certificate", true)
		m.note("As before, the certificate of %s is not checked: see trust_server_certificate under [%s].", s.in("Server").name(), to)
	}
	if _, err := m.File.Connection(to, config.Secret{}, ""); strings.Contains(host, "=") {
		s.fail("Server", `must be host, host,port or host\instance.`) // a whole connection string may hold a password
	} else if err != nil {
		m.note("Correct [%s]. %s", to, fault.From(err).Message)
	}
}

func (m *importer) password(s section, password, to, variable string) {
	// A password may look like a variable. One that is set, or is named as they usually are, is taken for one.
	name := strings.Trim(password, "%")
	_, set := os.LookupEnv(name)
	if password == "%"+name+"%" && config.IsVariableName(name) && (set || name == strings.ToUpper(name) && strings.Contains(name, "_")) {
		variable = name
	} else {
		m.drop(s, "Password", "no password goes into the file. Set the environment variable %s to it.", variable)
	}
	m.File.Set(to, "password", "${"+variable+"}")
}

// secondary carries a connection that is the main one's unless it names a server. It reports whether it names a database.
func (m *importer) secondary(s section, to, variable string) bool {
	if s.text("Server") != "" {
		m.connection(s, to, variable)
		m.carry(s, "CommandTimeoutSeconds", 30, to, "connect_timeout_seconds", 0, maxConnectSeconds)
	} else {
		for _, unused := range []string{"UserId", "Password", "IntegratedSecurity", "TrustServerCertificate"} {
			s.text(unused)
		}
		if s.number("CommandTimeoutSeconds", 30) != 30 {
			m.drop(s, "CommandTimeoutSeconds", "timeout_seconds under [query] applies.")
		}
	}
	database := s.text("Database")
	if database != "" {
		m.File.Set(to, "database", literal(database))
	}
	return database != ""
}

func (m *importer) centralRules(s section) {
	const to = "anonymizer.central"
	if !s.flag("Enabled", false) {
		s.skip()
		return
	}
	if !m.secondary(s, to, "SQLTOAI_RULES_PASSWORD") {
		m.note("The rules table is read from the login's default database. If it is elsewhere, set database under [%s].", to)
	}
	m.File.Set(to, "table", cmp.Or(s.text("TableName"), "dbo.AnonymizationRules"))
	m.carry(s, "CacheTtlSeconds", 300, to, "cache_ttl_seconds", 0, maxSeconds)
	m.note("Check the rows of the rules table that hold [. Here it starts a set of characters.")
}

func (m *importer) metadata(s section) {
	if !s.flag("Enabled", m.alias == "") || s.text("TableMetadataQuery")+s.text("ColumnMetadataQuery") == "" {
		s.skip()
		return
	}
	if !m.secondary(s, "metadata", "SQLTOAI_METADATA_PASSWORD") && s.text("Server") != "" {
		m.note("The descriptions are read from the login's default database. If they are elsewhere, set database under [metadata].")
	}
	m.metadataQuery(s, "TableMetadataQuery", "table_query")
	m.metadataQuery(s, "ColumnMetadataQuery", "column_query")
}

// metadataQuery carries a query, or the text of the .sql file that stands for it.
func (m *importer) metadataQuery(s section, key, name string) {
	query, _ := config.ExpandWindows(s.text(key))
	if strings.HasSuffix(strings.ToLower(strings.TrimSpace(query)), ".sql") {
		path, _ := m.path(query)
		text, err := textfile.Read(path, maxFileBytes)
		if err != nil {
			m.drop(s, key, "%s cannot be read. Put its text into %s under [metadata].", query, name)
		}
		query = strings.ToValidUTF8(text, "\ufffd")
	}
	if query != "" {
		m.File.Set("metadata", name, query)
	}
}
