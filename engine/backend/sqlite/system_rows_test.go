package sqlite_test

import "testing"

func TestSystemViews(t *testing.T) {
	runCases(t, openScript(t, `
		CREATE TABLE Maker (Land CHAR(2) NOT NULL, Code INT NOT NULL, PRIMARY KEY (Land, Code));
		CREATE TABLE Part (Id INTEGER PRIMARY KEY, Sku NVARCHAR(20) CONSTRAINT BySku UNIQUE, Price DECIMAL(20,2) DEFAULT 0 CHECK (Price >= 0),
			Land CHAR(2), Maker INT, Made DATETIME, Seen DATETIME2(3), Weight REAL, Note TEXT,
			CONSTRAINT MadeBy FOREIGN KEY (Land, Maker) REFERENCES maker ON DELETE SET NULL);
		CREATE INDEX Dear ON Part (Price DESC, Sku) WHERE Price > 9;
		CREATE TABLE Orphan (Up INT REFERENCES Gone (Id));
		CREATE VIEW Cheap AS SELECT Id FROM Part;
		CREATE TRIGGER Watch AFTER INSERT ON Maker BEGIN SELECT 1; END;
		CREATE TABLE sqltoai_notes (schema_name, object_name, column_name, description);
		INSERT INTO sqltoai_notes VALUES ('dbo', 'Part', NULL, 'For sale'), ('dbo', 'Part', 'Price', 'Net');
		INSERT INTO Part (Id) VALUES (1), (2)`), "testdata/system.txt")
}
