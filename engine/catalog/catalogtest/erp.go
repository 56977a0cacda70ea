// Package catalogtest makes schemas for tests and benchmarks.
package catalogtest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/value"
)

// RareColumn is in exactly one table of a generated schema.
const RareColumn = "ZollTarifnummer"

// ColumnsPerTable is the width of each generated table.
const ColumnsPerTable = 20

// Generate returns the same schema for the same arguments. Each table refers to three earlier ones and to the
// first, which is the hub that ERPs have; the foreign keys are declared or only implied by the names.
func Generate(tables int, foreignKeys bool) *catalog.Schema {
	areas := strings.Fields(`Sales Purchase Service Warehouse Production Finance Payroll Project Asset Bank Tax Quality
		Transport Marketing Retail Contract Assembly Budget Cost Customs Rental Fleet Treasury Import Export`)
	things := strings.Fields(`Order Invoice Shipment Receipt Quote Credit Payment Journal Ledger Item Customer Vendor Price
		Discount Batch Route Account Reminder Transfer Return Forecast Resource Campaign Contact Location Bin Lot Serial
		Charge Commission Deposit Claim Schedule Task Permit Inspection Package Tariff Voucher Statement`)
	aspects := strings.Fields(`Entry History Setup Buffer Archive Template Comment Group Register Rule Log Summary Plan
		Request Status Mapping Balance Detail Option Text Link Queue Period Version Limit`)
	facts := strings.Fields(`Amount Date Name Code Quantity Rate Note Flag Weight Percent Total Reference Currency Time Count`)
	types := []string{"decimal(18,2)", "date", "nvarchar(100)", "nvarchar(20)", "int", "bit"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list []string) string { return list[random.IntN(len(list))] }

	schema, taken := &catalog.Schema{DefaultSchema: "dbo", Schemas: []string{"dbo"}}, map[string]bool{}
	for len(schema.Objects) < tables {
		name := pick(areas) + pick(things) + pick(aspects)
		for taken[name] {
			name += pick(aspects)
		}
		taken[name] = true
		table := Table(name, name+"Id int key")
		table.RowCount = random.Int64N(100_000)
		for i := range min(4, len(schema.Objects)) {
			target := schema.Objects[min(i, 1)*random.IntN(len(schema.Objects))]
			if column := target.Name + "Id"; table.Column(column) == nil {
				table.Columns = append(table.Columns, parseColumn(column+" int"))
				if foreignKeys {
					Refer(table, target, column)
				}
			}
		}
		if len(schema.Objects) == tables/2 {
			table.Columns = append(table.Columns, parseColumn(RareColumn+" nvarchar(20)"))
		}
		for len(table.Columns) < ColumnsPerTable {
			if column := pick(append(areas[:3:3], "", "")) + pick(things) + pick(aspects) + pick(facts); table.Column(column) == nil {
				table.Columns = append(table.Columns, parseColumn(column+" "+pick(types)))
			}
		}
		schema.Objects = append(schema.Objects, table)
	}
	return schema
}

// Table returns a table, in dbo unless the name begins with a schema and a slash. A column is written
// "name type", and then "key" if it is part of the primary key.
func Table(name string, columns ...string) *catalog.Object {
	table := &catalog.Object{Schema: "dbo", Name: name, Kind: catalog.Table, RowCount: -1}
	if schema, bare, qualified := strings.Cut(name, "/"); qualified {
		table.Schema, table.Name = schema, bare
	}
	primary := catalog.Index{Name: "PK_" + table.Name, Kind: "clustered", Primary: true, Unique: true, Constraint: true}
	for _, text := range columns {
		text, isKey := strings.CutSuffix(text, " key")
		column := parseColumn(text)
		column.Nullable = !isKey
		if table.Columns = append(table.Columns, column); isKey {
			primary.Keys = append(primary.Keys, catalog.IndexKey{Column: column.Name})
		}
	}
	if primary.Keys != nil {
		table.Indexes = []catalog.Index{primary}
	}
	return table
}

func parseColumn(text string) catalog.Column {
	space := strings.LastIndexByte(text, ' ')
	columnType, err := value.ParseType(text[space+1:], 1)
	if err != nil {
		panic(err)
	}
	return catalog.Column{Name: text[:space], Type: columnType, Nullable: true}
}

// Refer declares a foreign key to the target's primary key.
func Refer(table, target *catalog.Object, columns ...string) {
	table.ForeignKeys = append(table.ForeignKeys, catalog.ForeignKey{
		Name: fmt.Sprintf("FK_%s_%d", table.Name, len(table.ForeignKeys)+1), Columns: columns,
		Target: catalog.Reference{Schema: target.Schema, Name: target.Name}, TargetColumns: target.PrimaryKey().Columns(),
	})
}

// Of returns a catalog of these objects.
func Of(objects ...*catalog.Object) *catalog.Catalog {
	return catalog.New(&catalog.Schema{DefaultSchema: "dbo", Schemas: []string{"dbo"}, Objects: objects})
}

// PerCompany returns tables in the manner of Dynamics NAV: repeated for each company, with text keys and no foreign keys.
func PerCompany(companies ...string) []*catalog.Object {
	const code, no, text, amount = " nvarchar(10)", " nvarchar(20)", " nvarchar(100)", " decimal(38,20)"
	objects := []*catalog.Object{Table("Company", "Name nvarchar(30) key"), Table("User", "User Security ID uniqueidentifier key", "User Name nvarchar(50)")}
	for i, company := range companies {
		for _, t := range [][]string{
			{"Customer", "No_" + no + " key", "Name" + text, "Post Code" + no, "City nvarchar(30)", "Phone No_ nvarchar(30)", "Currency Code" + code,
				"Payment Terms Code" + code, "Country_Region Code" + code, "Bill-to Customer No_" + no, "Gen_ Bus_ Posting Group" + no, "Salesperson Code" + no},
			{"Vendor", "No_" + no + " key", "Name" + text, "Currency Code" + code, "Payment Terms Code" + code, "VAT Registration No_" + no},
			{"Item", "No_" + no + " key", "Description" + text, "Vendor No_" + no, "Vendor Item No_ nvarchar(50)", "Unit Price" + amount},
			{"Item Variant", "Item No_" + no + " key", "Code" + code + " key", "Description" + text},
			{"Currency", "Code" + code + " key", "Description" + text},
			{"Payment Terms", "Code" + code + " key", "Description" + text},
			{"Country_Region", "Code" + code + " key", "Name" + text},
			{"Location", "Code" + code + " key", "Name" + text},
			{"Salesperson_Purchaser", "Code" + no + " key", "Name" + text},
			{"Gen_ Business Posting Group", "Code" + no + " key", "Description" + text},
			{"Post Code", "Code" + no + " key", "City nvarchar(30) key"},
			{"Ship-to Address", "Customer No_" + no + " key", "Code" + code + " key", "Name" + text},
			{"Sales Header", "Document Type int key", "No_" + no + " key", "Sell-to Customer No_" + no, "Bill-to Customer No_" + no,
				"Posting Date datetime", "Currency Code" + code, "External Document No_ nvarchar(35)", "Status int"},
			{"Sales Line", "Document Type int key", "Document No_" + no + " key", "Line No_ int key", "Sell-to Customer No_" + no, "Type int",
				"No_" + no, "Location Code" + code, "Quantity" + amount, "Line Discount _" + amount},
			{"Sales Invoice Header", "No_" + no + " key", "Sell-to Customer No_" + no, "Posting Date datetime"},
			{"Sales Invoice Line", "Document No_" + no + " key", "Line No_ int key", "No_" + no, "Amount" + amount},
			{"Purchase Header", "Document Type int key", "No_" + no + " key", "Buy-from Vendor No_" + no},
			{"Purchase Line", "Document Type int key", "Document No_" + no + " key", "Line No_ int key", "No_" + no},
			{"Cust_ Ledger Entry", "Entry No_ int key", "Customer No_" + no, "Document No_" + no, "Due Date datetime", "Open tinyint"},
			{"Detailed Cust_ Ledg_ Entry", "Entry No_ int key", "Cust_ Ledger Entry No_ int", "Amount" + amount},
			{"Item Ledger Entry", "Entry No_ int key", "Item No_" + no, "Variant Code" + code, "Location Code" + code, "Quantity" + amount},
			{"G_L Account", "No_" + no + " key", "Name" + text},
			{"G_L Entry", "Entry No_ int key", "G_L Account No_" + no, "Document No_" + no, "Amount" + amount},
		} {
			table := Table(company+"$"+t[0], t[1:]...)
			table.RowCount = int64(100 * (i + 1))
			objects = append(objects, table)
		}
	}
	return objects
}
