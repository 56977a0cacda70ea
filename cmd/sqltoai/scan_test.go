package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sqltoai/engine/enginetest"
)

const shopConfig = "# mine\n[sqlite]\nShop = 'shop.sqlite'\n[databases]\nread_only_anonymized = ['Shop']\n"

// shopHome configures a database for which the scan makes three proposals, and returns the configuration's path.
func shopHome(t *testing.T) string {
	home := freshHome(t)
	enginetest.Exec(t, filepath.Join(home, "shop.sqlite"), `
		CREATE TABLE Orders (Id INT, OrderNo VARCHAR(12), Status TEXT, Buyer TEXT, Reference BIGINT);
		INSERT INTO Orders VALUES (1, 'SO-771', 'Backlogged', 'Annika', 4111111111111111), (2, 'SO-772', NULL, 'Tobias', 5555555555554444),
			(3, '', '', '', 378282246310005), (4, '', '', '', 6011111111111117), (5, '', '', '', 4012888888881881);`)
	path := filepath.Join(home, "config.toml")
	if err := os.WriteFile(path, []byte(shopConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestScanPrintsReasonsAndNoValue(t *testing.T) {
	shopHome(t)
	for _, words := range [][]string{{"scan", "shop"}, {"scan", "--toml"}} {
		stdout, stderr, err := execute(t, "", words...)
		if err != nil || !strings.Contains(stdout, "masked: the sample passes the check for card numbers") || !strings.Contains(stderr, "3 proposals") {
			t.Errorf("got %q, %q, %v", stdout, stderr, err)
		}
		for _, unwanted := range []string{"SO-77", "Backlogged", "Annika", "4111", "Buyer"} {
			if strings.Contains(stdout+stderr, unwanted) {
				t.Errorf("%q shows", unwanted)
			}
		}
	}
}

func TestScanAppliesWhatIsAccepted(t *testing.T) {
	for _, c := range []struct{ answers, flag, want string }{
		{"n\nwhat\n Y \r\n\n", "", "Status"},
		{"y\nq\n", "", "Reference"},
		{"no\na", "", "Status OrderNo"},
		{"", "--yes", "Reference Status OrderNo"},
		{"y\n", "", "fails"},
	} {
		path := shopHome(t)
		_, _, err := execute(t, c.answers, strings.Fields("scan Shop --apply "+c.flag)...)
		saved, _ := os.ReadFile(path)
		var got []string
		for _, rule := range strings.Split(string(saved), `column = "`)[1:] {
			got = append(got, rule[:strings.IndexByte(rule, '"')])
		}
		if err != nil {
			got = append(got, "fails")
		}
		if strings.Join(got, " ") != c.want || !strings.HasPrefix(string(saved), shopConfig) {
			t.Errorf("%q: got %q, %v", c.answers, got, err)
		}
		if _, stderr, _ := execute(t, "", "scan"); c.flag != "" && !strings.Contains(stderr, "0 proposals") {
			t.Errorf("a second scan says %q", stderr)
		}
	}
}

func TestScanAsksWhichOfSeveralDatabases(t *testing.T) {
	if err := os.WriteFile(shopHome(t), []byte(strings.Replace(shopConfig, "[databases]", "Old = 'shop.sqlite'\n[databases]\nread_only = ['Old']", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := execute(t, "", "scan"); err == nil || !strings.Contains(err.Error(), "sqltoai scan Old. They are Old, Shop.") {
		t.Errorf("got %v", err)
	}
}
