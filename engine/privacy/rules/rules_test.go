package rules

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sqltoai/engine/catalog"
	"sqltoai/engine/config"
	"sqltoai/engine/value"
)

func column(name string, base value.Base) *catalog.Column {
	return &catalog.Column{Name: name, Type: value.Type{Base: base}}
}

// own reads rules written as "database.schema.table.column=treatment", separated by spaces.
func own(written string) (list []config.Rule) {
	for one := range strings.FieldsSeq(written) {
		names, treatment, _ := strings.Cut(one, "=")
		p := strings.Split(names, ".")
		list = append(list, config.Rule{Database: p[0], Schema: p[1], Table: p[2], Column: p[3], Treatment: config.Treatment(treatment)})
	}
	return list
}

func TestPrecedence(t *testing.T) {
	for written, want := range map[string]Treatment{
		"":                                Masked,
		"*.*.orders.STATUS=visible":       Visible,
		"*.*.Order.Status=visible":        Masked,
		"Other.*.Orders.Status=visible":   Masked,
		"*.sales.Orders.Status=visible":   Masked,
		"*.*.Orders.Stat_s=visible":       Masked,
		"*.*.*.*=masked *.*.*.S*=visible": Visible,
		"*.*.Orders.*=masked *.*.Orders.Status=filterable":                         Filterable,
		"*.*.Orders.*=masked *.*.*.Status=visible":                                 Masked,
		"Erp.*.*.*=filterable *.dbo.Orders.Status=visible":                         Filterable,
		"*.*.*.Status=visible *.*.**.Status=filterable":                            Filterable,
		"*.*.Orders.*=masked *.*.*.Status=filterable *.*.Orders.*tus=visible":      Filterable,
		"*.*.Orders.*=masked *.*.*.Status=filterable *.*.Orders.Status=visible":    Visible,
		"*.*.Orders.Status=visible *.*.Orders.Status=misspelt *.*.Orders.*=masked": Masked,
	} {
		if got := New(own(written), nil).Decide("Erp", "dbo", "Orders", column("Status", value.NVarChar)); got.Treatment != want {
			t.Errorf("%s: %v, want %v", written, got.Treatment, want)
		}
	}
}

func TestRulesWrittenAsInSQL(t *testing.T) {
	for _, c := range []struct {
		table, column string
		matches       bool
	}{
		{"dbo.Order Details", "Discount Amount", true}, {"[dbo].[Order Details]", "[Discount Amount]", true},
		{"Erp.dbo.Order*", "*", true}, {"*", "dbo.[Order Details].Disc%", true}, {"%", "%", true},
		{"sales.Order Details", "*", false}, {"*", "Discount %", false}, {"*", "Order Details.", false}, {"*", "[]", false},
	} {
		set := New([]config.Rule{{Table: c.table, Column: c.column, Treatment: config.Masked}}, nil)
		if set.Matches("Erp", "dbo", "Order Details", "Discount Amount") != c.matches {
			t.Errorf("%+v is wrong", c)
		}
	}
	set := New([]config.Rule{{Table: "[a.b]", Column: "c%", Treatment: config.Visible}, {Table: "[x.y]", Column: "z", Treatment: config.Masked}}, nil)
	if set.Matches("Erp", "dbo", "a.b", "cd") || !set.Matches("Erp", "dbo", "a.b", "c%") || !set.Matches("Erp", "dbo", "x.y", "z") {
		t.Error("a % opens only itself, and a dot may be part of a name")
	}
}

func TestSpellingOfARuleNeverMasksLess(t *testing.T) {
	set := New([]config.Rule{{Table: "*", Column: "Gro\u0308ße", Treatment: config.Masked}}, []Central{
		{Column: "Cust_Name"}, {Column: "Cust[_]No"}, {Column: "Cust%", Anonymize: true},
	})
	for name, want := range map[string]Treatment{"Größe": Masked, "Cust_Name": Masked, "Cust_No": Visible} {
		if got := set.Decide("Erp", "dbo", "T", column(name, value.Int)).Treatment; got != want {
			t.Errorf("%s: %v, want %v", name, got, want)
		}
	}
}

func TestDecisionDescribesTheWinningRule(t *testing.T) {
	set := New(own("*.*.Employee.*=visible *.*.*.Born=visible"), []Central{{Table: "%$Item", Column: "No_"}, {Table: "%", Column: "N%", Anonymize: true}})
	for name, want := range map[[2]string]Decision{
		{"Employee", "BirthDate"}: {Visible, "the rule for Employee.* says so", true, true, false, true},
		{"Employee", "Born"}:      {Visible, "the rule for *.Born says so", true, false, true, true},
		{"A$Item", "No_"}:         {Visible, "the central rule for %$Item.No_ says so", true, false, false, false},
		{"A$Item", "Not"}:         {Visible, "the central rule for %$Item.No_ says so", true, false, false, false},
		{"Vendor", "No_"}:         {Masked, "the central rule for %.N% says so", true, false, false, false},
		{"Vendor", "DOB"}:         {Masked, "its name suggests a date of birth", false, false, false, true},
	} {
		for range 2 { // the second is from the cache
			if got := set.Decide("Erp", "dbo", name[0], column(name[1], value.Int)); got != want {
				t.Errorf("%v: %+v", name, got)
			}
		}
	}
}

func TestPatternsAgainstRegularExpressions(t *testing.T) {
	pieces := [][2]string{{"a", "a"}, {"É", "é"}, {"%", ".*"}, {"_", "."}, {"[_]", "_"}, {"[a-c]", "[a-c]"}, {"[^a]", "[^a]"}, {"[[]", `\[`}, {"*", `\*`}}
	rapid.Check(t, func(t *rapid.T) {
		like, expression := "", ""
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "pattern") {
			like, expression = like+piece[0], expression+piece[1]
		}
		p, oracle := likePattern(like), regexp.MustCompile("^"+expression+"$")
		for _, name := range rapid.SliceOfN(rapid.StringMatching(`[abé_\[*]{1,4}`), 20, 20).Draw(t, "names") {
			if _, got := p.score(name); got != oracle.MatchString(name) {
				t.Fatalf("%q LIKE %q is %v", name, like, got)
			}
		}
	})
}

func TestDefaultsByTypeAndLabel(t *testing.T) {
	const masked = " unknown binary varbinary char varchar nchar nvarchar image text ntext xml sql_variant json vector geometry geography clr "
	set := New(nil, nil)
	for base := value.Unknown; base <= value.CLR; base++ {
		c := column("Value", base)
		if got := set.Decide("Erp", "dbo", "T", c); (got.Treatment == Masked) != strings.Contains(masked, " "+base.String()+" ") || got.Personal {
			t.Errorf("%v: %+v", base, got)
		}
		c.Sensitive = true
		if got := set.Decide("Erp", "dbo", "T", c); got.Treatment != Masked || !got.Personal {
			t.Errorf("labelled %v: %+v", base, got)
		}
	}
}

func TestDefaultsByName(t *testing.T) {
	const personal = `BirthDate|Birth Date|DATEOFBIRTH|date_of_birth|DOB|EmpDOB|BirthYear|BirthDateKey|Birthday|Geburtsdatum|Geb_Datum|GebDat|
		DateNaissance|date_de_naissance|FechaNacimiento|FECHA_NAC|GBDAT|GBJHR|Salary|BaseSalary|ANNUALSALARY|Salary2024|Salary Amount|SalaryYTD|
		HourlyWage|PayRate|YearlyIncome|Gehalt|Jahresgehalt|Bruttolohn|Stundenlohn|SalaireBrut|Rémunération|Sueldo|SalarioBase|ANSAL|BET01|
		SSN|Social Security No_|NationalIDNumber|NationalID|NINumber|PassportNo|Sozialversicherungsnummer|SV_Nummer|NumeroSecu|DNI|Cédula|PERID|
		TaxID|TaxNumber|Tax Identification No_|VAT Registration No_|Steuernummer|USt-IdNr|NuméroFiscal|NIF|STCD1|STCEG|
		CardNumber|CreditCardNo|credit_card|Kreditkartennummer|NuméroDeCarte|NumeroTarjeta|CCNUM|IBAN|Bank Account No_|BANKN|
		Phone|HomePhone|Phone No_|Mobile Phone No_|PhoneNumber|PHONENUMBER|phone1|Telephone2|Fax No_|Telefon|Telefonnummer|Handy|Téléphone|Teléfono|
		Móvil|TELF1|TEL_NUMBER|CellNo|WORKPHONE|PINCode|EmployeePayHistory.Rate|Nómina.Importe|Payroll.NetAmount|PA0008.BET02|Salaries.Amount|
		EMPLOYEESSN|custtaxid|memberdob|HOURLYWAGE|SOCSCNUM|PHNUMBR1|Employee.HourlyRate|DimEmployee.BaseRate|SalesPerson.Bonus`
	const harmless = `Tax Amount|Payment Discount %|TaxAmt|TaxRate|Tax Area Code|Tax Group Code|TaxType|Tax Liable|VAT %|VAT Base Amount|
		VAT Registration Date|Steuerbetrag|MontantTVA|CreditCardID|CardType|CardCode|CreditCardApprovalCode|Credit Limit (LCY)|Credit Amount|
		PhoneNumberTypeID|PhoneTypeId|PhoneCallId|TipoTelefono|Headphone|HotelId|MobileOrders|AutomobileId|PayFrequency|PaymentDate|Pay-to Vendor No_|
		SalaryGradeId|SalaryAccountNo|SalaryDate|Lohnart|Alkoholgehalt|Fettgehalt|Sewage|Income_Balance|NetIncome|HireDate|OrderDate|Posting Date|
		Entry No_|Document No_|BankAccountId|BusinessEntityID|SalesPersonID|rowguid|ModifiedDate|InternationalID|PanelId|Span|Routing|Setting|Adobe|Airborne|
		PassportExpiryDate|PasswordChangedDate|FailedPasswordAttemptCount|Job Card No_|Social Security Amount|KUNNR|BUKRS|MWSKZ|DMBTR|ERDAT|
		CurrencyRate.AverageRate|EmployeePayHistory.RateChangeDate|EmployeePayHistory.BusinessEntityID|Payment.Amount|SalesTaxRate.TaxRate|
		Salaries.from_date|Salaries.emp_no|Gebuehr|Rutsche|Pinned|Born In Count Flag|Phone Count|TaxIdx|ISSN|Service.HourlyRate|Employee.PayFrequency`
	set := New(nil, nil)
	for list, want := range map[string]Treatment{personal: Masked, harmless: Visible} {
		for name := range strings.SplitSeq(list, "|") {
			table, field, qualified := strings.Cut(strings.TrimSpace(name), ".")
			if !qualified {
				table, field = "T", table
			}
			if got := set.Decide("Erp", "dbo", table, column(field, value.Int)); got.Treatment != want {
				t.Errorf("%s is %v because %s", name, got.Treatment, got.Reason)
			}
		}
	}
	if set.Decide("Erp", "dbo", "T", column("HasPhone", value.Bit)).Treatment != Visible {
		t.Error("a flag is no phone number")
	}
}

func TestDigest(t *testing.T) {
	digest := func(written string, central ...Central) string { return New(own(written), central).Digest() }
	if digest("a.b.c.d=visible a.b.c.e=masked") != digest("a.b.c.e=masked a.b.c.d=visible") {
		t.Error("the order matters")
	}
	different := map[string]bool{
		"": true, digest(""): true, digest("a.b.c.d=visible"): true, digest("a.b.c.d=masked"): true, digest("a.bc..d=visible"): true,
		digest("", Central{"a", "b", "c", "d", false}): true,
	}
	if len(different) != 6 {
		t.Error("different rules share a digest")
	}
}

func TestSnippet(t *testing.T) {
	const want = "[[anonymizer.rules]]\ntable = \"A$Sales \\\"Line\\\"\"\ncolumn = \"No_\"\ntreatment = \"filterable\""
	if got := Snippet(`A$Sales "Line"`, "No_", Filterable); got != want {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkDecide(b *testing.B) {
	var list []config.Rule
	for i := range 5000 {
		list = append(list, config.Rule{Table: fmt.Sprintf("*$Table %d", i), Column: fmt.Sprintf("Column %d", i%50), Treatment: config.Visible})
	}
	set, c := New(list, nil), column("Column 7", value.NVarChar)
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			set.Decide("Erp", "dbo", "CRONUS AG$Table 7", c)
		}
	})
	b.Run("new", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			set.Decide("Erp", "dbo", fmt.Sprint("CRONUS AG$Table ", i), c)
		}
	})
}
