package mssql

import "sqltoai/engine/catalog"

// catalogPart is one result set of the catalog batch.
type catalogPart struct {
	name string // of its first column, by which the set is recognized
	sql  string
	read func(*loader, cells)
	// optional is set when the catalog is still of use without this part. It then gets a Gap.
	optional catalog.Part
	view     string // the one to grant SELECT on, when an optional part is denied
}

const objectTypes = `('U','V','P','PC','FN','FS','AF','IF','TF','FT','SN')`

// vectorDimensions is written without an alias, on purpose.
const vectorDimensions = "vector_dimensions"

const allObjects = `SELECT o.object_id AS objects, <<SCHEMA_NAME(o.schema_id)>>, <<o.name>>, o.type
	FROM sys.all_objects o WHERE o.object_id {scope} AND o.type IN ` + objectTypes + `
	AND NOT (o.is_ms_shipped = 1 AND o.type = 'V' AND o.name LIKE 'sys%')`

// namedObjects searches once, by the database's collation and ignoring case. It leaves the ids of what it found,
// and of their triggers, in @scope. The search reads every name, so with locks it would wait for any transaction
// that has made or changed any table.
const namedObjects = `DECLARE @scope TABLE (id int, home int, title nvarchar(128), kind char(2));
	INSERT INTO @scope SELECT o.object_id, o.schema_id, o.name, o.type FROM sys.all_objects o WITH (NOLOCK)
	WHERE (o.name IN ({names}) OR o.name COLLATE Latin1_General_CI_AS IN ({names})) AND o.type IN ` + objectTypes + `;
	SELECT DISTINCT id AS objects, <<SCHEMA_NAME(home)>>, title, kind FROM @scope;
	INSERT INTO @scope (id) SELECT t.object_id FROM sys.triggers t WHERE t.parent_id {scope}`

// catalogParts come in an order in which each finds what it refers to already read. Every column of a system view is
// written with its view's alias, so that a test can hold it against each version of SQL Server.
// A name between << and >> is cast to nvarchar: a server that sends names in a code page loses other scripts.
// The name that tests for case holds an I, so that a Turkish collation counts as telling cases apart.
func catalogParts() []catalogPart {
	return []catalogPart{
		{name: "who", read: (*loader).readLogin, sql: `SELECT <<USER_NAME()>> AS who, <<SCHEMA_NAME()>>, <<DB_NAME()>>,
			HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION'),
			HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW ANY SENSITIVITY CLASSIFICATION'),
			CASE WHEN OBJECT_ID(N'sys.ALL_VIEWS') IS NULL THEN 1 ELSE 0 END`},
		{name: "databases", read: (*loader).readDatabase, optional: otherDatabases, view: "databases",
			sql: `SELECT <<d.name>> AS databases FROM sys.databases d`},
		{name: "schemas", read: (*loader).readSchema, sql: `SELECT <<s.name>> AS schemas FROM sys.schemas s`},
		{name: "types", read: (*loader).readType,
			sql: `SELECT t.user_type_id AS types, <<t.name>>, t.is_user_defined, t.is_assembly_type, t.is_table_type,
			t.system_type_id, t.max_length FROM sys.types t`},
		{name: "objects", read: (*loader).readObject},
		{name: "externals", read: (*loader).readExternal,
			sql: `SELECT t.object_id AS externals FROM sys.tables t WHERE t.is_external = 1 AND t.object_id {scope}`},
		{name: "fields", read: (*loader).readColumn, sql: `SELECT c.object_id AS fields, c.column_id, <<c.name>>,
			c.user_type_id, c.system_type_id, c.max_length, c.precision, c.scale, c.is_nullable, c.is_identity, c.is_computed
			FROM sys.all_columns c WHERE c.object_id {scope} ORDER BY c.object_id, c.column_id`},
		// Where the view has no vector_dimensions, before SQL Server 2025, that name means the outer query's NULL.
		{name: "marks", read: (*loader).readMarks, sql: `SELECT c.object_id AS marks, c.column_id, c.is_hidden, c.is_masked, c.is_sparse, c.is_column_set,
			(SELECT ` + vectorDimensions + ` FROM sys.columns v WHERE v.object_id = c.object_id AND v.column_id = c.column_id)
			FROM sys.columns c CROSS JOIN (SELECT CAST(NULL AS int) AS vector_dimensions) older
			WHERE (c.is_hidden = 1 OR c.is_masked = 1 OR c.is_sparse = 1 OR c.is_column_set = 1 OR c.user_type_id = 255) AND c.object_id {scope}
			ORDER BY c.is_column_set DESC`},
		{name: "formulas", read: (*loader).readFormula,
			sql: `SELECT c.object_id AS formulas, c.column_id, c.definition FROM sys.computed_columns c WHERE c.object_id {scope}`},
		{name: "defaults", read: (*loader).readDefault, sql: `SELECT d.parent_object_id AS defaults, d.parent_column_id, <<d.name>>, d.definition
			FROM sys.default_constraints d WHERE d.parent_object_id {scope}`},
		{name: "checks", read: (*loader).readCheck, sql: `SELECT k.parent_object_id AS checks, <<k.name>>, k.definition, k.is_disabled
			FROM sys.check_constraints k WHERE k.parent_object_id {scope} ORDER BY k.name`},
		{name: "indexes", read: (*loader).readIndex, sql: `SELECT i.object_id AS indexes, i.index_id, <<i.name>>, i.type_desc,
			i.filter_definition, i.is_primary_key, i.is_unique, i.is_unique_constraint, i.is_disabled
			FROM sys.indexes i WHERE i.index_id > 0 AND i.is_hypothetical = 0 AND i.object_id {scope} ORDER BY i.object_id, i.index_id`},
		{name: "index_keys", read: (*loader).readIndexColumn, sql: `SELECT k.object_id AS index_keys, k.column_id, k.index_id,
			k.is_descending_key, k.is_included_column FROM sys.index_columns k
			WHERE (k.key_ordinal > 0 OR k.is_included_column = 1 OR k.partition_ordinal = 0) AND k.object_id {scope}
			ORDER BY k.object_id, k.index_id, k.key_ordinal, k.index_column_id`},
		{name: "foreign_keys", read: (*loader).readForeignKey, sql: `SELECT f.parent_object_id AS foreign_keys, k.parent_column_id, <<f.name>>,
			<<OBJECT_SCHEMA_NAME(f.referenced_object_id)>>, <<OBJECT_NAME(f.referenced_object_id)>>,
			<<COL_NAME(k.referenced_object_id, k.referenced_column_id)>>,
			f.delete_referential_action, f.update_referential_action, f.is_disabled
			FROM sys.foreign_keys f JOIN sys.foreign_key_columns k ON k.constraint_object_id = f.object_id
			WHERE f.parent_object_id {scope} ORDER BY f.name, f.object_id, k.constraint_column_id`},
		{name: "triggers", read: (*loader).readTrigger, sql: `SELECT t.parent_id AS triggers, t.object_id, <<t.name>>, t.is_disabled, t.is_instead_of_trigger
			FROM sys.triggers t WHERE t.parent_class = 1 AND t.parent_id {scope} ORDER BY t.name`},
		{name: "events", read: (*loader).readEvent,
			sql: `SELECT e.object_id AS events, e.type_desc FROM sys.trigger_events e WHERE e.object_id {scope} ORDER BY e.type`},
		{name: "synonyms", read: (*loader).readDefinition,
			sql: `SELECT s.object_id AS synonyms, s.base_object_name FROM sys.synonyms s WHERE s.object_id {scope}`},
		{name: "modules", read: (*loader).readDefinition, optional: catalog.Definitions, view: "sql_modules",
			sql: `SELECT m.object_id AS modules, m.definition FROM sys.sql_modules m WHERE m.object_id {scope}`},
		{name: "arguments", read: (*loader).readParameter, optional: catalog.Parameters, view: "all_parameters",
			sql: `SELECT p.object_id AS arguments, p.parameter_id, <<p.name>>, p.user_type_id, p.system_type_id, p.max_length, p.precision, p.scale, p.is_output
			FROM sys.all_parameters p WHERE p.object_id {scope} ORDER BY p.object_id, p.parameter_id`},
		// Counting waits for a table that is being rebuilt or truncated. The rest of the catalog is of use without it.
		{name: "counts", read: (*loader).readRowCount, optional: catalog.RowCounts, view: "partitions",
			sql: `BEGIN TRY SELECT p.object_id AS counts, CAST(SUM(p.rows) AS bigint) FROM sys.partitions p
			WHERE p.index_id < 2 AND p.object_id {scope} GROUP BY p.object_id, p.index_id END TRY BEGIN CATCH END CATCH`},
		// Before SQL Server 2019, labels were kept as these two properties.
		{name: "properties", read: (*loader).readProperty, optional: catalog.Descriptions, view: "extended_properties",
			sql: `SELECT x.major_id AS properties, x.minor_id, x.name, CAST(x.value AS nvarchar(max)) FROM sys.extended_properties x
			WHERE x.class = 1 AND LOWER(x.name) IN ('ms_description', 'sys_sensitivity_label_name', 'sys_information_type_name') AND x.major_id {scope}`},
		{name: "labels", read: (*loader).readLabel, optional: catalog.Labels,
			sql: `IF OBJECT_ID(N'sys.sensitivity_classifications') IS NOT NULL
			SELECT s.major_id AS labels, s.minor_id FROM sys.sensitivity_classifications s WHERE s.class = 1 AND s.major_id {scope}`},
		{name: "uses", read: (*loader).readUse, optional: catalog.Dependencies, view: "sql_expression_dependencies",
			sql: `SELECT DISTINCT d.referencing_id AS uses, d.referenced_server_name, d.referenced_database_name,
			COALESCE(d.referenced_schema_name, OBJECT_SCHEMA_NAME(d.referenced_id)), d.referenced_entity_name
			FROM sys.sql_expression_dependencies d WHERE d.referencing_class = 1 AND d.referenced_class = 1
			AND (d.referenced_id IS NULL OR d.referenced_id <> d.referencing_id) AND d.referencing_id {scope}`},
	}
}
