package words

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"BillingPostalCode": "billing postal code", "postal_code": "postal code", "Sell-to Customer No_": "sell to customer no",
		"VATAmount": "vat amount", "CustomerIDs": "customer ids", "Address2": "address 2", "XMLAsText": "xml as text",
		"StraßeEmpfänger": "strasse empfanger", "Re\u0301sume\u0301": "resume", "ИмяКлиента": "имя клиента", "顧客ID": "顧客 id", "a]b$c.d": "a b c d", "_%": "",
	} {
		if got := strings.Join(Split(text), " "); got != want {
			t.Errorf("%s: %q, want %q", text, got, want)
		}
	}
}

func TestPluralsAndAbbreviationsShareAStem(t *testing.T) {
	for _, pair := range strings.Split("category categories,status statuses,address addresses,warehouse warehouses,box boxes,id ids,no number,qty quantities,person people,city cities,key keys,movie movies", ",") {
		if a, b, _ := strings.Cut(pair, " "); Stem(a) != Stem(b) {
			t.Errorf("%s: %s and %s", pair, Stem(a), Stem(b))
		}
	}
}

func TestSpansLoseNoLetterOrDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-cA-Cs1_ äÄ顧]*`).Draw(t, "text")
		var joined string
		for word := range Spans(text) {
			joined += word
		}
		if want := strings.NewReplacer("_", "", " ", "").Replace(text); joined != want {
			t.Fatalf("%q became %q", text, joined)
		}
	})
}
