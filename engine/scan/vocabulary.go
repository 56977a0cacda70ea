package scan

import (
	"sync"

	"sqltoai/engine/privacy/rules"
)

// vocabulary is what the scan knows about names, in English, German, French and Spanish and in SAP's abbreviations.
// A text column is opened only when every word of its name is known to be harmless.
type vocabulary struct {
	// flags end the name of a column with few values; things and keys may stand around them.
	flags, things, keys *rules.Terms
	// These are whole names, perhaps with keys after them.
	accounts, products, documents, countries *rules.Terms
	// neutral codes say nothing about a person in whichever table they are.
	neutral *rules.Terms
	// labels name the rows of a table, which is harmless when the table's name is made of things and ends in a listing.
	labels, listings, ledgers, papers *rules.Terms
	// people are those whom a table can be about. In a private table, even a status says something about one of them.
	people, private, places *rules.Terms
	// intimate numbers are personal anywhere, and telling ones in a table about people.
	intimate, telling *rules.Terms
}

//nolint:misspell // four languages
const (
	flagWords = `status statuscode state stage phase type kind category subcategory class group priority severity method mode
		terms channel currency uom unit units unitofmeasure measure incoterm incoterms flag indicator color colour size style
		segment series blocked posted reversed cancelled canceled released closed warehouse dimension
		typ art kategorie klasse gruppe prioritat waehrung wahrung einheit mengeneinheit kennzeichen farbe lager
		belegart belegtyp belegstatus auftragsart auftragsstatus bestellstatus rechnungsstatus lieferstatus zahlungsstatus zahlungsart
		zahlart versandart bewegungsart warengruppe artikelgruppe kundengruppe zahlungsbedingung steuerschlussel steuerschluessel
		statut etat categorie classe famille priorite devise unite estado estatus tipo categoria clase grupo familia prioridad moneda divisa unidad
		mandt bukrs werks lgort waers waerk meins vrkme blart bschl shkzg koart mwskz auart bsart fkart lfart mtart matkl bwart
		vkorg vtweg spart ekorg pstyv vbtyp zterm zlsch loekz gbstk`
	thingWords = `order orders sales sale purchase purchasing invoice document doc entry line lines header item items product products article
		part material goods stock inventory movement transaction payment pay shipment shipping ship delivery transport freight return
		posting gen general bus business prod vat tax ledger journal source reason customer cust vendor supplier account price discount
		cost costing approval process processing record job task ticket project contract quote production work asset fa media
		base default of the de du del la bal applies to new old current is has no service resource budget bin location territory region
		auftrag beleg rechnung artikel kunde kunden zahlung commande facture produit paiement livraison client pedido factura producto
		articulo pago envio documento cliente`
	keyWords = `code codes id key no nr num number nummer cd numero codigo`
)

//nolint:misspell // four languages
var known = sync.OnceValue(func() *vocabulary {
	return &vocabulary{
		flags: rules.NewTerms(flagWords), things: rules.NewTerms(thingWords), keys: rules.NewTerms(keyWords),
		accounts: rules.NewTerms(`glaccount glacct ledgeraccount mainaccount nominalcode accountcode costcenter costcentre profitcenter
			locationcode sourcecode reasoncode taxcode vatcode vatidentifier journaltemplatename sachkonto sachkontonummer kostenstelle kostenart
			comptegeneral centredecout cuentacontable centrodecoste hkont saknr kostl prctr`),
		products: rules.NewTerms(`itemno itemnumber itemcode itemid productno productnumber productcode productid partno partnumber sku ean gtin upc
			isbn articleno articlenumber materialnumber artikelnummer artikelnr materialnummer codearticle codeproduit codigoarticulo
			codigoproducto matnr quantityperunit`),
		documents: rules.NewTerms(`documentno documentnumber documentid docno docnum docnumber orderno ordernumber ordernum ordnum orderid
			invoiceno invoicenumber invoicenum invoiceid quoteno quotenumber shipmentno shipmentnumber deliveryno deliverynumber receiptno
			receiptnumber creditmemono ponumber pono voucher lotno lotnumber belegnummer belegnr auftragsnummer auftragsnr rechnungsnummer
			rechnungsnr bestellnummer bestellnr lieferscheinnummer numerofacture numerodefacture numerocommande numerodecommande numerofactura
			numerodefactura numeropedido numerodepedido belnr vbeln ebeln mblnr aufnr`),
		countries: rules.NewTerms(`country countryregion billingcountry shipcountry shippingcountry shiptocountry shiptocountryregion
			billtocountryregion selltocountryregion land laendercode pays pais`),
		neutral: rules.NewTerms(`currency unitofmeasure uom noseries postinggroup glaccount waehrung wahrung devise moneda
			mandt bukrs werks waers waerk meins`),
		labels: rules.NewTerms(`name title description bezeichnung beschreibung libelle designation nombre descripcion`),
		listings: rules.NewTerms(`status statuses type types category categories subcategory subcategories group groups method methods terms
			currency currencies unit units measure country countries region regions territory territories warehouse warehouses department
			departments language languages item items product products article articles material materials genre genres album albums track
			tracks artikel warengruppe warengruppen waehrung produit produits devise devises producto productos articulo articulos
			categoria categorias moneda monedas`),
		ledgers: rules.NewTerms(`glaccount glaccounts ledgeraccount ledgeraccounts chartofaccounts sachkonto sachkonten kontenplan plancomptable`),
		papers:  rules.NewTerms(`header order orders invoice invoices shipment shipments auftrag rechnung commande facture pedido factura`),
		people: rules.NewTerms(`*customer* *contact* *person* people member* client* guest* lead leads subscriber* *address* vendor* supplier*
			author* custtable vendtable
			kunde* kontakt* adresse* lieferant* direccion* kna lfa adrc`),
		private: rules.NewTerms(`*employee* emp empl* staff* hr hcm* hrm* *worker* *applicant* *candidate* *payroll* *salary* salaries *absence* leave sick*
			timesheet* relative* dependent* user* *user *users login* *patient* diagnos* medic* clinic* health* prescription* treatment* therap* disab* insured
			claim claims student* pupil* child* tenant* donor* offen* crim* disciplin* grievance* confidential union religio* ethnic* gender*
			*mitarbeiter* personal personnel bewerber* *lohn* abwesen* krank* benutzer* employe* salarie* empleado* trabajador* paciente*
			usuario* utilisateur* nomina* pa hrp usr`),
		places: rules.NewTerms(`*address street city *zip *zipcode postal *postalcode *postcode strasse ort plz ville ciudad`),
		intimate: rules.NewTerms(`gender sex marital* married religio* ethnic* nationality citizenship disability pregnan* smoker bloodtype
			bloodgroup diagnos* sickleave sickdays deathdate dateofdeath deceased creditscore bmi geschlecht familienstand konfession
			schwerbehind* sterbedatum todesdatum sexe etatcivil sexo estadocivil gesch famst`),
		telling: rules.NewTerms(`age alter edad zip zipcode postalcode postcode plz postleitzahl codepostal codigopostal latitude longitude lat lon lng
			income bonus commission* children race hiredate datehired dateofhire employmentdate terminationdate eintrittsdatum austrittsdatum
			dateembauche fechacontratacion`),
	}
})
