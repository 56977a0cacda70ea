package demo

import (
	"fmt"
	"maps"
	"slices"
)

const (
	lastDay = day(365 + 366 + 365 - 1) // the last of 2025
	// transfersPerDay is what makes the table of stock movements large.
	transfersPerDay = 36
	taxPercent      = 19
	openingStock    = 150
)

var warehouses = []string{"MAIN", "WEST", "EAST"}

// trade writes three years of documents, day by day.
func (c *company) trade() {
	for _, it := range c.items {
		for _, warehouse := range warehouses {
			c.move(0, it, warehouse, "Opening", nil, openingStock)
		}
	}
	for today := day(0); today <= lastDay; today++ {
		// Business grows, and is best in spring and summer.
		busy := 3 + int(today)/300 + [...]int{0, 0, 2, 4, 5, 4, 3, 2, 1, 0, 0, 1}[today.time().Month()-1]
		for range 1 + c.IntN(busy) {
			c.sell(today)
		}
		c.purchase(today)
		c.transfer(today)
		if c.IntN(2) == 0 {
			c.complain(today)
		}
	}
}

// during returns a moment in a day's working hours.
func (c *company) during(d day) moment {
	return moment(int(d)*secondsPerDay + 8*3600 + c.IntN(10*3600))
}

func (c *company) move(at moment, it item, warehouse, kind string, document any, quantity int) {
	c.stock[[2]string{it.number, warehouse}] += quantity
	c.insert("Inventory.StockMovements", nil, at, it.number, warehouse, kind, document, quantity, it.cost*cents(quantity))
}

// order is a sales order on its way.
type order struct {
	id       int
	number   string
	customer customer
	lines    []line
	total    cents
}

type line struct {
	item
	quantity int
	amount   cents
}

func (c *company) sell(today day) {
	c.orders++
	o := order{id: c.orders, number: fmt.Sprintf("SO-%06d", 100000+c.orders), customer: c.customers[min(c.IntN(customerCount), c.IntN(customerCount))]}
	for n := range 1 + c.IntN(5) {
		l, discount := line{item: pick(c, c.items...), quantity: 1 + c.IntN(2)}, 0
		if o.customer.segment != "Private" {
			l.quantity, discount = 1+c.IntN(8), pick(c, 0, 5, 10, 15)
		}
		l.amount = (l.price*cents(l.quantity*(100-discount)) + 50) / 100
		o.lines, o.total = append(o.lines, l), o.total+l.amount
		c.insert("Sales.OrderLines", o.id, n+1, l.number, l.quantity, l.price, discount, l.amount)
	}
	shipped := today + day(1+c.IntN(12))
	invoiced, status := shipped+day(c.IntN(8)), "Invoiced"
	switch {
	case c.IntN(30) == 0:
		status = "Cancelled"
	case shipped > lastDay || today > lastDay-90 && c.IntN(12) == 0:
		status = "Open"
	case invoiced > lastDay:
		status = "Shipped"
		c.ship(o, shipped)
	default:
		c.ship(o, shipped)
		c.invoice(o, invoiced)
	}
	c.insert("Sales.Orders", o.id, o.number, o.customer.id, today, status, pick(c, "Web", "Web", "Phone", "Shop"), c.sometimes(6, o.customer.salesRep), o.total)
}

func (c *company) ship(o order, on day) {
	at, warehouse, to := c.during(on), pick(c, warehouses...), o.customer
	c.insert("Sales.Shipments", nil, o.number, warehouse, at, pick(c, "Parcel", "Express", "Freight"), to.name, to.street+", "+to.postalCode+" "+to.town)
	for _, l := range o.lines {
		c.move(at, l.item, warehouse, "Sale", o.number, -l.quantity)
	}
}

func (c *company) invoice(o order, on day) {
	number, tax := fmt.Sprintf("INV-%06d", 500000+o.id), (o.total*taxPercent+50)/100
	for n, l := range o.lines {
		c.insert("Sales.InvoiceLines", number, n+1, l.number, l.quantity, l.amount)
	}
	post := func(on day, kind string, amounts map[string]cents) {
		for _, account := range slices.Sorted(maps.Keys(amounts)) {
			c.insert("Finance.LedgerEntries", nil, on, account, kind, number, o.customer.number, amounts[account])
		}
	}
	gross, due := o.total+tax, on+day(o.customer.dueDays)
	post(on, "Invoice", map[string]cents{"1400": gross, "4000": -o.total, "2300": -tax})
	status := "Open"
	if paid := on + day(c.IntN(o.customer.dueDays+10)); paid <= lastDay && c.IntN(40) > 0 {
		status = "Paid"
		method, account := "Card", any(nil)
		if c.IntN(3) > 0 {
			method, account = "Transfer", c.iban()
		}
		c.insert("Finance.Payments", nil, number, paid, gross, method, o.customer.name, account)
		post(paid, "Payment", map[string]cents{"1200": gross, "1400": -gross})
	} else if due < lastDay {
		status = "Overdue"
	}
	c.insert("Sales.Invoices", number, o.id, o.customer.id, on, due, o.total, tax, gross, status)
}

// purchase tops up what one vendor supplies to one warehouse.
func (c *company) purchase(today day) {
	vendor, warehouse := vendorNumber(int(today)%vendorCount), warehouses[int(today)/vendorCount%len(warehouses)]
	number, received, lines := fmt.Sprintf("PO-%06d", 700001+c.purchases), today+day(3+c.IntN(14)), 0
	for _, it := range c.byVendor[vendor] {
		quantity := (openingStock - c.stock[[2]string{it.number, warehouse}]) / 5 * 5
		if quantity <= 0 {
			continue
		}
		lines++
		c.insert("Purchasing.PurchaseOrderLines", number, lines, it.number, quantity, it.cost)
		if received <= lastDay {
			c.move(c.during(received), it, warehouse, "Purchase", number, quantity)
		}
	}
	status := "Received"
	if received > lastDay {
		status = "Open"
	}
	if lines > 0 {
		c.purchases++
		c.insert("Purchasing.PurchaseOrders", number, vendor, today, status)
	}
}

func (c *company) transfer(today day) {
	for range transfersPerDay {
		it, from, at, quantity := pick(c, c.items...), c.IntN(len(warehouses)), c.during(today), 1+c.IntN(3)
		c.move(at, it, warehouses[from], "Transfer", nil, -quantity)
		c.move(at, it, warehouses[(from+1)%len(warehouses)], "Transfer", nil, quantity)
	}
}

func (c *company) complain(today day) {
	from, status := pick(c, c.customers...), "Closed"
	var closed any = c.during(today + day(1+c.IntN(9)))
	if today > lastDay-10 || c.IntN(25) == 0 {
		status, closed = "Open", nil
	}
	message := pick(c, "My parcel has not arrived.", "The size is wrong, and I would like another.", "I was charged twice.", "One part came damaged.")
	c.insert("Sales.SupportTickets", nil, from.id, c.during(today), closed, pick(c, "Low", "Normal", "Normal", "High"), status,
		message+" Please call "+from.name+" on "+from.phone+".")
}
