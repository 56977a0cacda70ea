package config

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		`127.0.0.1\DEV`: `127.0.0.1\DEV`, `127.0.0.1\DEV,1435`: `127.0.0.1\DEV,1435`, `.\SQLEXPRESS`: `localhost\SQLEXPRESS`,
		`(local)`: `localhost`, `h, 1500`: `h,1500`, `TCP:h,1433`: `h,1433`, `h:1500`: `h,1500`, `h\MSSQLSERVER`: `h`,
		`::1`: `::1`, `[::1]:1500`: `::1,1500`, `tcp:[::1],1500`: `::1,1500`, `h,1500\DEV`: `h\DEV,1500`,
	} {
		equal(t, must(ParseConnectionString("UID=u;Data Source="+address)).Address(), want)
		partner := must(ParseConnectionString(`UID=u;Server=first\ONE,9;Server SPN=x;Failover Partner=` + address)).Partner()
		equal(t, partner.Address()+partner.ServerSPN, want)
	}
	if _, err := ParseConnectionString("UID=u;Server=h;Failover Partner=h,x"); err == nil || must(ParseConnectionString("UID=u;Server=h")).Partner() != nil {
		t.Error("a partner that is none was taken")
	}
}

func TestPasswords(t *testing.T) {
	t.Setenv("TEST_WHOLE", "Server=h;UID=u;Database=d;PWD='${a};b'")
	for text, want := range map[string]string{
		`Server=h;UID=u;Password='a;b';Database=d`:            `a;b`,
		`Server=h;UID=u;Password = "a""b;c" ;Database=d;`:     `a"b;c`,
		`Server=h;UID=u;Password=a"b;Database=d`:              `a"b`,
		`Server=h;UID=u;Password==a=b;Database=d`:             `=a=b`,
		`Server=h;UID=u;Password=${TEST_PASSWORD};Database=d`: password,
		`Server=h;UID=u;Password=%TEST_PASSWORD%;Database=d`:  password,
		`Server=h;UID=u;Password=a%unset%b$${c};Database=d`:   `a%unset%b${c}`,
		`${TEST_WHOLE}`: `${a};b`,
		`sqlserver://u:a%3Bb%C3%A4+@h?database=d`:        `a;bä+`,
		`sqlserver://u:p@ss/w#rd@h:1/i?Database=d`:       `p@ss/w#rd`,
		`mssql://u:${TEST_PASSWORD}@h?initial+catalog=d`: password,
	} {
		c := must(ParseConnectionString(text))
		equal(t, []string{c.Host, c.User, c.Password.Reveal(), c.Database}, []string{"h", "u", want, "d"})
	}
}

func TestAnyPasswordSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.RuneFrom([]rune(`ab '";=@:/?#&{}\ä`))).Draw(t, "password")
		for _, text := range []string{
			`Server=h;UID=u;PWD="` + strings.ReplaceAll(want, `"`, `""`) + `"`,
			`PWD='` + strings.ReplaceAll(want, `'`, `''`) + `';Server=h;UID=u`,
			(&url.URL{Scheme: "sqlserver", Host: "h", User: url.UserPassword("u", want)}).String(),
		} {
			if got := must(ParseConnectionString(text)).Password.Reveal(); got != want {
				t.Fatalf("%s gave %q", text, got)
			}
		}
	})
}

func TestSettings(t *testing.T) {
	for text, change := range map[string]func(*Connection){
		"Pooling=true;MultipleActiveResultSets=True;Persist Security Info=False": func(*Connection) {},
		"Encrypt=False":                              func(c *Connection) { c.Encrypt = EncryptOptional },
		"encrypt=strict;Connect Timeout=2":           func(c *Connection) { c.Encrypt, c.ConnectTimeout = EncryptStrict, 2*time.Second },
		"Trust\u00a0Server Certificate=yes":          func(c *Connection) { c.TrustServerCertificate = true },
		"ApplicationIntent=readonly":                 func(c *Connection) { c.ReadOnlyIntent = true },
		"Integrated Security=SSPI":                   func(c *Connection) { c.Login, c.User = LoginIntegrated, "" },
		"Integrated Security=false":                  func(*Connection) {},
		`User Id=CORP\u;PWD=p`:                       func(c *Connection) { c.Login, c.User, c.Password = LoginNTLM, `CORP\u`, NewSecret("p") },
		"authenticator=krb5;uid=;krb5-realm=CORP":    func(c *Connection) { c.Login, c.User, c.Kerberos.Realm = LoginKerberos, "", "CORP" },
		"Authentication=Active Directory MSI":        func(c *Connection) { c.Login, c.Entra.Method = LoginEntra, "ActiveDirectoryManagedIdentity" },
		`Authentication="Sql Password";Net=dbmssocn`: func(*Connection) {},
	} {
		want := &Connection{Host: "h", User: "u", Login: LoginSQL, TLSMin: "1.2", ConnectTimeout: 15 * time.Second, ApplicationName: "sqltoai", MultiSubnetFailover: true}
		change(want)
		equal(t, must(ParseConnectionString("Server=h;UID=u;"+text)), want)
	}
}

func TestRefusedStrings(t *testing.T) {
	for text, want := range map[string]string{
		"Server=h;UID=u;Encrypd=no":                     `"Encrypd". Did you mean Encrypt?`,
		"Server=h;UID=u;PWD=a;hunter2":                  "goes in quotes",
		"Server=h;UID=u;PWD={a;hunter2=}":               "right after the password",
		"Server=h;UID=u;PWD='hunter2":                   "misplaced quote",
		"Server=h;UID=u;PWD='a'hunter2":                 "misplaced quote",
		"Server=h;UID=u;PWD=a${hunter2}":                "not set",
		"Server=h;UID=u;PWD=${UNSET_PASSWORD}":          "UNSET_PASSWORD",
		"Server=h PWD=hunter2;UID=u":                    "semicolon missing",
		"Server=h;UID=u Password=hunter2":               "semicolon missing",
		"Server=h;UID=u;Database=d,PWD=hunter2":         "semicolon missing",
		"Server=h;UID=u;Password hunter2=":              "Password",
		"Server=h,0;UID=u":                              "port",
		`Server=(localdb)\X;UID=u`:                      "LocalDB",
		`Server=np:\\h\pipe\sql;UID=u`:                  "TCP",
		"Server=h":                                      "names no login",
		"UID=u":                                         "names no server",
		"Server=h;UID=u;Encrypt=hunter2":                "must be true, false",
		"Server=h;Authentication=ActiveDirectoryDefalt": "ActiveDirectoryDefault?",
		"Server=h;Integrated Security=true;Authentication=ActiveDirectoryDefault": "two ways",
		"Server=h;UID=u;Column Encryption Setting=Enabled":                        "not supported",
		"postgres://u:hunter2@h":                    "sqlserver://",
		"u:hunter2@h?database=d":                    "must look like",
		"sqlserver://u:a?hunter2@h?database=d":      "%3F",
		"sqlserver://u:12?hunter2=a&b@h?database=d": "%3F",
	} {
		_, err := ParseConnectionString(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestPasswordNeverPrints(t *testing.T) {
	c := must(ParseConnectionString("Server=h;UID=u;PWD=hunter2"))
	private := struct{ c Connection }{*c}
	if shown := fmt.Sprintf("%v %+v %#v %s %+v %#v %s", c, c, c, c.Password, private, private, must(json.Marshal(c))); strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
}

func FuzzConnectionString(f *testing.F) {
	for _, seed := range []string{`Server=h\i,1;UID=u;PWD="a""b"`, `sqlserver://u:p%3B@[::1]:1/i?a=b&c`, `${A}%B%$${`,
		`Server=tcp:h,1;Integrated Security=SSPI;Encrypt=Strict;Connect Timeout=5;Max Pool Size=2;ApplicationIntent=ReadOnly`,
		`Data Source=h;Initial Catalog='d';Authentication=Active Directory Default;TrustServerCertificate=yes`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := ParseConnectionString(text); err == nil && (c.Host == "" || c.Login == "" || c.Port > 65535) {
			t.Errorf("%q gave %+v", text, c)
		}
		const secret = "hunter2"
		for _, whole := range []string{"PWD=" + secret + ";" + text, text + ";Password=" + secret, "sqlserver://u:" + secret + "@" + text} {
			if c, err := ParseConnectionString(whole); strings.Contains(fmt.Sprintf("%+v %v", c, err), secret) && !strings.Contains(text, secret) {
				t.Errorf("%q shows its password: %+v, %v", whole, c, err)
			}
		}
	})
}
