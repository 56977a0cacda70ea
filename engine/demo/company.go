package demo

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	employeeCount = 40
	customerCount = 1000
	vendorCount   = 24
)

// company makes up the master data, and remembers what its documents need.
type company struct {
	*writer
	*rand.Rand
	people    int
	salesReps []int
	customers []customer
	items     []item
	byVendor  map[string][]item
	orders    int
	purchases int
	stock     map[[2]string]int // by item and warehouse
}

type customer struct {
	person
	id, salesRep, dueDays int
	number, segment       string
}

type item struct {
	number      string
	cost, price cents
}

func pick[T any](c *company, choices ...T) T { return choices[c.IntN(len(choices))] }

// sometimes returns NULL for one in every n values.
func (c *company) sometimes(n int, value any) any {
	if c.IntN(n) == 0 {
		return nil
	}
	return value
}

func newCompany(w *writer) *company {
	c := &company{writer: w, Rand: rand.New(rand.NewPCG(2023, 2025)), byVendor: map[string][]item{}, stock: map[[2]string]int{}}
	for id := 1; id <= employeeCount; id++ {
		if _, code := departmentOf(id); code == "SALES" {
			c.salesReps = append(c.salesReps, id)
		}
	}
	for id := 1; id <= customerCount; id++ {
		c.addCustomer(id)
	}
	for id := 1; id <= employeeCount; id++ {
		c.addEmployee(id)
	}
	for n := range vendorCount {
		c.addVendor(n)
	}
	c.addItems()
	return c
}

// departmentOf also returns the id of the department's head. Employee 1 leads the company, and 2 to 5 the departments.
func departmentOf(id int) (head int, code string) {
	if id == 1 {
		return 1, "MGMT"
	}
	n := (id - 2) % 4
	return n + 2, [...]string{"SALES", "BUY", "STORE", "FIN"}[n]
}

func (c *company) addEmployee(id int) {
	p := c.newPerson()
	head, department := departmentOf(id)
	title := map[string]string{"SALES": "Sales representative", "BUY": "Buyer", "STORE": "Warehouse worker", "FIN": "Accountant"}[department]
	var manager any = head
	salary := cents(32_000+100*c.IntN(300)) * 100
	switch id {
	case 1:
		title, manager, salary = "Managing director", nil, 3*salary
	case head:
		title, manager, salary = "Head of department", 1, 2*salary
	}
	hired := day(-30 - c.IntN(1400))
	for year := range 4 {
		from := hired
		if year > 0 {
			from, salary = day((year-1)*365+90), salary+cents(100*c.IntN(25))*100
		}
		c.insert("HR.SalaryHistory", id, from, salary)
	}
	c.insert("HR.Employees", id, p.given, p.family, p.email, p.phone, c.birthDate()-4*365, fmt.Sprintf("000-%02d-%04d", c.IntN(100), c.IntN(10000)),
		title, department, manager, hired, salary)
}

func (c *company) addCustomer(id int) {
	k := customer{
		person: c.newPerson(), id: id, number: fmt.Sprintf("C%05d", 10000+id), salesRep: pick(c, c.salesReps...),
		segment: pick(c, "Private", "Private", "Private", "Dealer", "Club"),
	}
	var born any = c.birthDate()
	terms, limit := "PREPAID", cents(0)
	if k.segment != "Private" {
		k.dueDays = pick(c, 14, 30, 30, 60)
		born, terms, limit = nil, fmt.Sprint("NET", k.dueDays), cents(2500*(1+c.IntN(20)))*100
		k.name = k.family + map[string]string{"Dealer": " Cycles", "Club": " Riders"}[k.segment]
		for range 1 + c.IntN(3) {
			p := c.newPerson()
			c.insert("Contacts", nil, k.number, p.given, p.family, p.email, c.sometimes(4, p.phone), pick(c, "Owner", "Purchasing", "Accounting"))
		}
		if c.IntN(8) == 0 {
			c.insert("ChangeLog", nil, c.during(day(id)), "Customers", id, "CreditLimit", fmt.Sprint(limit/200), fmt.Sprint(limit/100))
		}
	}
	c.customers = append(c.customers, k)
	c.insert("Customers", id, k.number, k.name, c.sometimes(25, k.email), c.sometimes(10, k.phone), k.street, k.postalCode, k.town, k.country,
		born, k.segment, terms, limit, k.salesRep, c.IntN(40) == 0, c.during(day(id-customerCount-1)))
}

func vendorNumber(n int) string { return fmt.Sprintf("V%04d", 1001+n) }

func (c *company) addVendor(n int) {
	p := c.newPerson()
	name := [...]string{"Example", "Sample", "Fable", "Mock", "Specimen", "Madeup"}[n%6] + [...]string{" Components", " Metalworks", " Textiles", " Trading"}[n/6]
	c.insert("Vendors", vendorNumber(n), name, p.name, p.email, c.iban(), p.country, pick(c, "NET30", "NET60"))
}

// categories has one entry for each dimension of an item's embedding.
var categories = [8]struct {
	code, name, products string
	price                cents
}{
	{"BIKE", "Bicycles", "Road bike,City bike,Cargo bike", 900_00}, {"FRAME", "Frames", "Steel frame,Carbon frame,Fork", 300_00},
	{"WHEEL", "Wheels", "Wheelset,Tyre,Hub", 70_00}, {"DRIVE", "Drivetrain", "Chain,Cassette,Crankset", 50_00},
	{"BRAKE", "Brakes", "Disc brake,Brake lever,Brake pads", 35_00}, {"LIGHT", "Lights", "Headlight,Rear light,Dynamo", 25_00},
	{"WEAR", "Clothing", "Helmet,Jacket,Gloves", 45_00}, {"TOOL", "Tools", "Pump,Multitool,Repair stand", 30_00},
}

func (c *company) addItems() {
	for dimension, category := range categories {
		c.insert("Inventory.Categories", category.code, category.name)
		for product := range strings.SplitSeq(category.products, ",") {
			for model := range strings.FieldsSeq("Basic Compact Urban Touring Trail Sport Pro Race") {
				price := category.price*cents(50+c.IntN(150))/10000*100 + 90
				it := item{number: fmt.Sprintf("%s-%d", category.code, 1001+len(c.items)), price: price, cost: price * cents(45+c.IntN(25)) / 100}
				vendor := vendorNumber(len(c.items) % vendorCount)
				c.items, c.byVendor[vendor] = append(c.items, it), append(c.byVendor[vendor], it)
				c.insert("Inventory.Items", it.number, product+" "+model, category.code, vendor, it.cost, it.price,
					float64(5+int(category.price)/100+c.IntN(40))/100, c.IntN(20) == 0, c.embedding(dimension))
			}
		}
	}
}

// embedding is a vector, in SQL Server's JSON spelling, that points mostly along one axis.
func (c *company) embedding(axis int) string {
	parts := make([]string, len(categories))
	for i := range parts {
		thousandths := c.IntN(400) - 200
		if i == axis {
			thousandths += 800
		}
		parts[i] = fmt.Sprint(float64(thousandths) / 1000)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
