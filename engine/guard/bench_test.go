package guard

import (
	"fmt"
	"strings"
	"testing"

	"sqltoai/engine/tsql"
)

const report = `-- Open receivables by customer and age
WITH open_items AS (
    SELECT i.CustomerNo, i.InvoiceNo, i.DueDate, i.Amount - COALESCE(SUM(p.Amount), 0) AS Remaining
    FROM Sales.Invoices AS i WITH (NOLOCK)
    LEFT JOIN Finance.Payments AS p ON p.InvoiceNo = i.InvoiceNo AND p.Reversed = 0
    WHERE i.PostingDate >= '20250101' AND i.Status IN ('open', 'partial')
    GROUP BY i.CustomerNo, i.InvoiceNo, i.DueDate, i.Amount
)
SELECT TOP (50) c.[No_], c.[Search Name],
    SUM(CASE WHEN DATEDIFF(day, o.DueDate, GETDATE()) <= 30 THEN o.Remaining ELSE 0 END) AS Recent,
    SUM(CASE WHEN DATEDIFF(day, o.DueDate, GETDATE()) > 30 THEN o.Remaining ELSE 0 END) AS Overdue,
    CAST(100.0 * SUM(o.Remaining) / NULLIF(c.CreditLimit, 0) AS decimal(9, 2)) AS PercentOfLimit,
    RANK() OVER (ORDER BY SUM(o.Remaining) DESC) AS Position
FROM dbo.Customers AS c JOIN open_items AS o ON o.CustomerNo = c.[No_]
WHERE NOT EXISTS (SELECT 1 FROM Sales.Disputes d WHERE d.InvoiceNo = o.InvoiceNo)
GROUP BY c.[No_], c.[Search Name], c.CreditLimit ORDER BY Overdue DESC`

func BenchmarkCheck(b *testing.B) {
	b.SetBytes(int64(len(report)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Check(report); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkScale shows that the bytes per second hold as a text grows, be it accepted or refused.
func BenchmarkScale(b *testing.B) {
	for _, shape := range []struct{ name, head, repeated, tail string }{
		{"list", "SELECT a FROM t WHERE a IN (1", ",1", ")"},
		{"conditions", "SELECT a FROM t WHERE a = 1", " OR (t.a + 1) = dbo.f(b)", ""},
		{"parentheses", "SELECT 1", ", " + strings.Repeat("(", 200) + "SELECT 1" + strings.Repeat(") + 1", 200), ""},
		{"string", "SELECT '", "it''s ", "'"},
		{"dots", "SELECT a", ".a", ""},
		{"dollars", "SELECT ", "$", ""},
		{"unknown", "SELECT 1", ", nope()", ""},
	} {
		for _, size := range []int{tsql.MaxLength / 10, tsql.MaxLength - 100} {
			text := shape.head + strings.Repeat(shape.repeated, size/len(shape.repeated)) + shape.tail
			b.Run(fmt.Sprintf("%s/%dKB", shape.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					_, _ = Check(text)
				}
			})
		}
	}
}
