package rules

import (
	"slices"
	"sync"

	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

// A topic is a kind of personal data that a column's name can announce, in English, German, French and Spanish and
// in the abbreviations of SAP and Dynamics.
type topic struct {
	kind  string
	terms *Terms
	// unless holds look-alikes, and after the words that make the column a fact about the thing (PhoneTypeID).
	unless, after *Terms
}

type vocabulary struct {
	topics []topic
	// A pay table holds pay in columns with plain names, such as EmployeePayHistory.Rate, and a staff table in a few.
	payTables, payColumns, staffTables, staffPay, notPay *Terms
}

const (
	aboutWords = `type typeid typ art tipo kind category class format mask length count status flag verified confirmed required
		enabled valid validity validated mandatory expiry expiration expires issue issued issuing date datum fecha time at modified changed updated created `
	keyWords = `id key guid uuid fk sk ref `
)

//nolint:misspell // four languages
var personal = sync.OnceValue(func() *vocabulary {
	of := func(kind, terms, unless, after string) topic {
		return topic{kind, NewTerms(terms), NewTerms(unless), NewTerms(after)}
	}
	const notPay = aboutWords + keyWords + `code no nr number account acc konto frequency period currency grade level band group from to`
	return &vocabulary{
		topics: []topic{
			of("a date of birth", `*birth* *dob brthdate bday bdate born yob *geburt* geboren gebdat gebdatum gebtag gebjahr jahrgang
				*naissance* datenaiss dnaiss ddn *nacimiento* fechanac fecnac fchnac fnac cumpleanos
				gbdat gbjhr gbmon gbtag gbpas fgbdt`, ``, `format flag required reminder`),
			of("a person's pay", `*salary* *salaries* *wage *wages payrtamt payrate rateofpay basepay basicpay grosspay netpay annualpay
				monthlypay weeklypay hourlypay overtimepay totalpay payamount remuneration* annualcompensation totalcompensation
				yearlyincome annualincome monthlyincome householdincome
				gehalt gehaelter gehalter grundgehalt* jahresgehalt* monatsgehalt* bruttogehalt* nettogehalt* festgehalt* fixgehalt*
				tarifgehalt* zielgehalt* basisgehalt* gehaltsbetrag *lohn lohnbetrag lohnsatz *einkommen arbeitsentgelt
				*salaire* *salario* *sueldo* remuneracion* retribucion* ansal`, `sewage`, notPay),
			of("a national identity number", `*ssn *socialsecurity* socialinsurance* socsec socsecno socscnum *nationalid* nationalinsurance*
				nationalnumber nationalno nino ninumber nhsnumber nhsno *passport* driverslicense* driverlicense* drivinglicence* driverslicence*
				drivinglicense* identitycard idcard identitynumber identityno personalid personalidentification personalidentity citizenid
				aadhaar aadhar bsn pesel cpf personnummer
				*sozialversicherungsn* *rentenversicherungsn* *versichertenn* svnr svnummer rvnr rvnummer ahv ahvnr *ausweisn*
				personalausweis reisepass* passnummer passnr fuhrerscheinn* fuehrerscheinn*
				nir numsecu numerosecu nosecu securitesociale numerosecuritesociale numeroinsee passeport* cni carteidentite cartedidentite
				dni nie curp cedula nss seguridadsocial segurosocial pasaporte* documentoidentidad documentodeidentidad perid icnum`,
				`issn international*`, aboutWords+`amount amt tax rate contribution betrag montant importe country`),
			of("a tax number", `*taxid taxids taxno taxnr taxnum *taxnumber taxidentification* taxidentifier taxpayerid taxpayerno taxpayernumber
				taxregistration* taxregno taxfilenumber tin itin fein vatid vatno vatnr vatnum vatnumber vatregistration* vatregno federalid
				*steuernummer* steuernr steuerid steueridnr steueridentifikation* ustid ustidnr umsatzsteuerid*
				numerofiscal numfiscal identifiantfiscal numerotva numerodetva numtva notva tvaintra* siret siren
				nif cif rfc cuit cuil rut ruc identificacionfiscal codicefiscale stcd stceg lictradnum`,
				`tinplate rfcdest`, aboutWords+`amount value price cost content weight dest destination valor`),
			of("a card number", `*cardnumber* *cardno cardnr cardnum creditcard creditcardn* debitcard debitcardn* ccnum ccnumber ccno pan cvv cvc
				*kreditkartenn* kreditkarte kartennummer kartennr numerocarte numerodecarte numcarte nocarte cartebancaire cartedecredit
				numerotarjeta numerodetarjeta numtarjeta tarjetacredito tarjetadecredito`,
				`jobcard* timecard* ratecard* itemcard* kanban* approval`, aboutWords+keyWords+`amount amt fee payment payments limit total size`),
			of("a bank account number", `iban bankaccountnumber bankaccountno bankaccountnum bankaccno bankacctno bankkontonummer bankkontonr
				comptebancaire cuentabancaria clabe bankn`, ``, aboutWords+keyWords),
			of("a phone number", `*phone phones *phoneno *phonenr *phonenum *phonenumber phonehome phonework phonemobile phnumbr
				tel telno telnr telnum telnumber fax faxno faxnr faxnum*
				telefax* mobile mobileno mobilenum* cellular cellno cellnumber msisdn contactnumber
				*telefon *telefonnummer telefonnr telefonprivat *rufnummer handy handynummer handynr mobil mobilnummer mobilnr mobilfunk*
				numtel notel numerotel portable *telefono telefonos movil celular tfno tlf telf telfx mobnumber`,
				`headphone microphone earphone smartphone iphone saxophone`, aboutWords+keyWords+`call calls cost costs charge charges
				amount sales orders app device devices minutes duration bill expense allowance enable access`),
			of("a secret", `password passwd pwd pincode pinnumber passwort kennwort motdepasse contrasena`, ``,
				aboutWords+keyWords+`attempts attempt failures age days policy last change reset`),
		},
		payTables: NewTerms(`salary salaries payhistory payslip payslips paycheck paychecks payroll wage wages gehalt gehaelter gehalter
			gehaltsabrechnung* lohnabrechnung* salaire salaires paie salario salarios sueldo sueldos nomina nominas`),
		payColumns:  NewTerms(`rate amount amt gross net bonus betrag brutto netto montant brut importe monto bruto neto`),
		staffTables: NewTerms(`*employee* emp staff *worker* salesperson *mitarbeiter* employe* empleado*`),
		staffPay:    NewTerms(`pay hourlyrate dailyrate baserate bonus compensation earnings income entgelt`),
		notPay:      NewTerms(notPay + ` exchange`),
	}
})

// personalKind returns what a column's name says that it holds, such as "a date of birth", or "" if nothing personal.
func personalKind(table string, column *catalog.Column) string {
	if column.Type.Base == value.Bit { // IsSalaried or HasPhone: one bit is none of these
		return ""
	}
	v, words := personal(), WordsOf(column.Name)
	for _, t := range v.topics {
		if end := t.terms.End(words); end > 0 && !t.unless.In(words) && !t.isAbout(words, end) {
			return t.kind
		}
	}
	sapWageAmount := len(column.Name) == len("BET01") && slices.Equal(words, Words{"bet"})
	if sapWageAmount || !v.notPay.In(words) &&
		(v.payColumns.In(words) && v.payTables.In(WordsOf(table)) || v.staffPay.In(words) && v.staffTables.In(WordsOf(table))) {
		return "a person's pay"
	}
	return ""
}

// isAbout reports whether the words after the term, or the one before it as in TipoTelefono, name something else.
func (t *topic) isAbout(words Words, end int) bool {
	if len(words) > 1 && slices.Contains([]string{"tipo", "type", "id"}, words[0]) && end == len(words) && t.after.Has("id") {
		return true
	}
	// The last word is what a name is about, so that SalaryGroupAmount is pay and SalaryGroup is not.
	return end < len(words) && t.after.Has(words[len(words)-1]) && !slices.Contains(words[end:], "year")
}
