package catalog_test

import (
	"slices"
	"testing"

	"sqltoai/engine/catalog/catalogtest"
)

func TestCompanies(t *testing.T) {
	const id = "$437dbf0e-84ff-417a-965d-ed2bb9650972"
	table := catalogtest.Table
	c := catalogtest.Of(table("A$Item"+id, "x int"), table("B$Item"+id, "x int"), table("C$Item"+id, "y int"), table("Profile"+id),
		table("Price$History"), table("Sheet1$"), table("$ndo$cachesync"))
	if got := c.Companies(); !slices.Equal(got, []string{"A", "B", "C"}) {
		t.Errorf("companies %q", got)
	}
	var families []string
	for _, family := range c.Families() {
		families = append(families, family.Base)
	}
	if want := []string{"$ndo$cachesync", "Item", "Item", "Price$History", "Profile", "Sheet1$"}; !slices.Equal(families, want) {
		t.Errorf("families %q", families)
	}
	if got := c.InCompany("b", "item"); got == nil || got.Name != "B$Item"+id {
		t.Errorf("B's Item is %v", got)
	}
}

func TestNearest(t *testing.T) {
	c := catalogtest.Of(append(catalogtest.PerCompany("A", "B c"), catalogtest.Table("x/Orders"))...)
	for name, want := range map[string]string{"ordres": "x.Orders", "Sales Line": "dbo.[A$Sales Line]", "B c$Custmer": "dbo.[B c$Customer]"} {
		if got := c.Nearest(name); len(got) == 0 || got[0] != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
