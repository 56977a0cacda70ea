package sqlite_test

import (
	"fmt"
	"testing"
)

func TestAFloatThatLeftAFrameLeavesNoTrace(t *testing.T) {
	b := openScript(t, numbers+`CREATE TABLE F (n INTEGER PRIMARY KEY, x REAL);
		INSERT INTO F SELECT n, CASE WHEN n = 3 THEN 1e20 WHEN n % 11 = 0 THEN NULL WHEN n > 300 THEN 0 ELSE n % 7 + 0.1 END FROM N WHERE n <= 480`)
	for _, frame := range []struct {
		sql      string
		from, to int
	}{
		{"2 PRECEDING AND CURRENT ROW", -2, 0}, {"110 PRECEDING AND CURRENT ROW", -110, 0}, {"80 PRECEDING AND 70 FOLLOWING", -80, 70},
		{"2 FOLLOWING AND 150 FOLLOWING", 2, 150}, {"150 PRECEDING AND 2 PRECEDING", -150, -2}, {"CURRENT ROW AND UNBOUNDED FOLLOWING", 0, 480},
	} {
		for _, name := range []string{"SUM", "AVG", "STDEV"} {
			expect(t, b, fmt.Sprintf(`SELECT COUNT(*) FROM (SELECT ISNULL(%s(x) OVER (ORDER BY n ROWS BETWEEN %s), -1) got,
				ISNULL((SELECT %[1]s(x) FROM F WHERE n BETWEEN a.n + %[3]d AND a.n + %d), -1) want FROM F a) d WHERE ABS(got - want) > ABS(want) * 1e-12`,
				name, frame.sql, frame.from, frame.to), "(0)")
		}
	}
}
