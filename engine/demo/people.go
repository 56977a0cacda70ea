package demo

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// locale holds the makings of people in one country. The family names are placeholders, such as forms use, or made up.
type locale struct {
	country, dialCode             string
	given, family, streets, towns string // separated by commas
	familyFirst                   bool
}

var locales = [...]locale{
	{"DE", "+49", "Jürgen,Erika,Max,Käthe,Björn,Lena,Özlem,Uwe", "Mustermann,Beispiel,Probstück,Vorläufig,Platzhalter,Erdacht,Größenwahl",
		"Musterstraße,Beispielweg,Am Probeplatz", "Musterstadt,Beispielhausen,Bad Erdacht", false},
	{"FR", "+33", "Amélie,François,Chloé,Noël,Hélène,Loïc", "Dutest,Untel,Modèle,D'Essai,Fictif,Lespécimen",
		"rue de l'Exemple,allée du Modèle", "Exempleville,Saint-Fictif", false},
	{"GB", "+44", "Olivia,Harry,Siobhán,Alfie,Priya,Rhys", "Sampleton,O'Madeup,Testwood,Placeholder,Mockridge-Fable,McExample",
		"Sample Street,Fable Lane", "Sampleford,Upper Mocking", false},
	{"US", "+1", "Jane,John,José,Aaliyah,Wei,Madison", "Doe,Roe,Exampleson,Fakewell,Dummyfield,Notreal",
		"Example Avenue,Anywhere Road", "Anytown,Sample Springs", false},
	{"PL", "+48", "Łukasz,Paweł,Michał,Józef,Błażej", "Przykładowy,Próbny,Zmyślony,Wzorcowy",
		"ulica Przykładowa,aleja Próbna", "Przykładowo,Wzorów", false},
	{"GR", "+30", "Νίκος,Γιώργος,Κώστας,Ανδρέας", "Παραδειγματίδης,Δοκιμάκης,Υποθετικός",
		"Οδός Παραδείγματος", "Παραδειγματούπολη,Δοκιμοχώρι", false},
	{"UA", "+380", "Олена,Тарас,Ірина,Андрій,Соломія", "Прикладенко,Зразкович,Тестюк,Вигаданець",
		"вулиця Прикладна", "Прикладів,Зразкове", false},
	{"JP", "+81", "太郎,花子,一郎,さくら,ケン", "見本,例示,仮名,架空", "見本通り", "見本市,架空町", true},
	{"AE", "+971", "أحمد,ليلى,عمر,مريم", "الفلاني,المثالي,التجريبي", "شارع المثال", "مدينة المثال", false},
}

type person struct {
	given, family, name, email, phone string
	street, postalCode, town, country string
}

func (c *company) oneOf(list string) string { return pick(c, strings.Split(list, ",")...) }

// newPerson favours the first locales. Addresses are in the domains that are reserved for examples.
func (c *company) newPerson() person {
	l := locales[min(c.IntN(len(locales)), c.IntN(len(locales)+6))]
	if c.people < len(locales) { // so that a first look shows every script
		l = locales[c.people*4%len(locales)]
	}
	c.people++
	p := person{
		given: c.oneOf(l.given), family: c.oneOf(l.family), town: c.oneOf(l.towns), country: l.country,
		street:     fmt.Sprintf("%s %d", c.oneOf(l.streets), 1+c.IntN(120)),
		postalCode: fmt.Sprintf("%05d", 1000+c.IntN(98000)),
		phone:      fmt.Sprintf("%s 000 555 %04d", l.dialCode, c.IntN(10000)),
	}
	if p.name = p.given + " " + p.family; l.familyFirst {
		p.name = p.family + " " + p.given
	}
	mailbox := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r == '.' {
			return r
		}
		return -1
	}, norm.NFD.String(strings.ToLower(p.given+"."+p.family)))
	if mailbox == "." {
		mailbox = "mail." + strings.ToLower(l.country)
	}
	p.email = fmt.Sprintf("%s%d@%s", mailbox, c.people, pick(c, "example.com", "example.org", "example.net"))
	return p
}

// birthDate is that of an adult.
func (c *company) birthDate() day { return day(-365*20 - c.IntN(365*42)) }

// iban has a country code and check digits that no real account has.
func (c *company) iban() string {
	return fmt.Sprintf("XX00 %04d %04d %04d %04d", c.IntN(10000), c.IntN(10000), c.IntN(10000), c.IntN(10000))
}
