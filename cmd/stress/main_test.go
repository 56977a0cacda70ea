package stress

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sqltoai/engine/enginetest"
	"sqltoai/engine/trail"
	_ "sqltoai/mcpserver" // so that a change to it, or to a tool, ends a cached pass
)

var (
	program   = flag.String("program", "", "the sqltoai `binary` to test (default: build it)")
	calls     = flag.Int("calls", 800, "how many calls the load makes")
	full      = flag.Bool("full", false, "also kill the making of the demo and, as root, mount a small file system as the state folder")
	mostKills = flag.Int("kills", 2, "at how many of its changes to files each command is killed")
)

func TestMain(m *testing.M) {
	if folder := os.Getenv(historyVariable); folder != "" {
		addToHistory(folder)
		return
	}
	flag.Parse()
	if *program == "" {
		folder, err := os.MkdirTemp("", "sqltoai-stress-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(folder)
		*program = filepath.Join(folder, "sqltoai.exe")
		if said, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", *program, "sqltoai/cmd/sqltoai").CombinedOutput(); err != nil {
			panic(string(said))
		}
	}
	m.Run()
}

const (
	peopleCount = 20_000
	tableCount  = 50
)

// site is a state folder, and a configuration and databases that lie outside it.
// Shop is anonymized, Books can be written to, and Remote is on the scripted server, if there is one.
type site struct {
	testing.TB
	home, config, books string
}

func newSite(t testing.TB, settings string) site {
	folder := t.TempDir()
	s := site{t, t.TempDir(), filepath.Join(folder, "config.toml"), filepath.Join(folder, "books.sqlite")}
	script := fmt.Sprintf(`BEGIN; CREATE TABLE People (Id INTEGER PRIMARY KEY, Email nvarchar(60), Points int);
		WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) INSERT INTO People SELECT i, 'person' || i || '@example.com', 3 * i FROM n;
		CREATE INDEX People_Email ON People (Email);`, peopleCount)
	for i := range tableCount {
		script += fmt.Sprintf("CREATE TABLE Part%d (Id INTEGER PRIMARY KEY, Size%[1]dmm int);", i)
	}
	enginetest.Exec(t, filepath.Join(folder, "shop.sqlite"), script+"COMMIT")
	enginetest.Exec(t, s.books, "CREATE TABLE Ledger (Entry int, Amount int)")
	remote := ""
	if strings.Contains(settings, "[server]") {
		remote = "read_only = ['Remote']\n"
	}
	s.put(s.config, "[sqlite]\nShop = 'shop.sqlite'\nBooks = 'books.sqlite'\n[anonymizer]\nguesses_per_hour = 100000\n"+
		"[databases]\nread_only_anonymized = ['Shop']\nread_write = ['Books']\n"+remote+settings)
	return s
}

func emailOf(id int) string { return fmt.Sprintf("person%d@example.com", id) }

func (s site) put(path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
}

// command has nothing of our environment that could configure the program.
func (s site) command(arguments ...string) *exec.Cmd {
	command := exec.Command(*program, arguments...)
	command.Env = []string{"SQLTOAI_HOME=" + s.home, "SQLTOAI_CONFIG=" + s.config, "SystemRoot=" + os.Getenv("SystemRoot"), "GORACE=halt_on_error=1"}
	return command
}

// run returns the output of a command that must succeed.
func (s site) run(arguments ...string) string {
	s.Helper()
	var said bytes.Buffer
	command := s.command(arguments...)
	command.Stderr = &said
	out, err := command.Output()
	if err != nil {
		s.Fatalf("%.200q: %v\n%s", arguments, err, &said)
	}
	return string(out)
}

// eachRecord visits the whole trail.
func (s site) eachRecord(visit func(trail.Record)) {
	paths, _ := filepath.Glob(filepath.Join(s.home, "log", "mcp", "*", "*"+trail.FileSuffix))
	for _, path := range paths {
		for _, record := range trail.ReadFile(path) {
			visit(record)
		}
	}
}
