-- DemoDB: the books of an invented bicycle wholesaler. A name such as "Sales.Orders" is the table Orders in the schema Sales.
-- Views are written so that SQLite and T-SQL read them alike.

CREATE TABLE Countries (
    Code CHAR(2) NOT NULL PRIMARY KEY,
    Name NVARCHAR(50) NOT NULL,
    Region VARCHAR(20) NOT NULL,
    CurrencyCode CHAR(3) NOT NULL REFERENCES Currencies (Code)
);
CREATE TABLE Currencies (
    Code CHAR(3) NOT NULL PRIMARY KEY,
    Name NVARCHAR(40) NOT NULL,
    UnitsPerEuro DECIMAL(12,4) NOT NULL
);
CREATE TABLE PaymentTerms (
    Code VARCHAR(10) NOT NULL PRIMARY KEY,
    Description NVARCHAR(60) NOT NULL,
    DueDays INT NOT NULL
);
CREATE TABLE Customers (
    CustomerId INTEGER PRIMARY KEY,
    CustomerNo VARCHAR(10) NOT NULL UNIQUE,
    Name NVARCHAR(80) NOT NULL,
    Email NVARCHAR(80),
    Phone VARCHAR(24),
    Street NVARCHAR(80),
    PostalCode VARCHAR(10),
    City NVARCHAR(40) NOT NULL,
    CountryCode CHAR(2) NOT NULL REFERENCES Countries (Code),
    BirthDate DATE,
    Segment VARCHAR(12) NOT NULL CONSTRAINT CK_Customers_Segment CHECK (Segment IN ('Private', 'Dealer', 'Club')),
    PaymentTermsCode VARCHAR(10) NOT NULL DEFAULT 'NET30' REFERENCES PaymentTerms (Code),
    CreditLimit DECIMAL(12,2) NOT NULL DEFAULT 0 CONSTRAINT CK_Customers_CreditLimit CHECK (CreditLimit >= 0),
    SalesRepId INT REFERENCES "HR.Employees" (EmployeeId),
    IsBlocked BIT NOT NULL DEFAULT 0,
    CreatedAt DATETIME NOT NULL
);
CREATE TABLE Contacts (
    ContactId INTEGER PRIMARY KEY,
    CustomerNo VARCHAR(10) NOT NULL,
    FirstName NVARCHAR(40) NOT NULL,
    LastName NVARCHAR(40) NOT NULL,
    Email NVARCHAR(80),
    Phone VARCHAR(24),
    Role VARCHAR(20) NOT NULL
);
CREATE TABLE Vendors (
    VendorNo VARCHAR(10) NOT NULL PRIMARY KEY,
    Name NVARCHAR(80) NOT NULL,
    ContactName NVARCHAR(80),
    Email NVARCHAR(80),
    IBAN VARCHAR(34),
    CountryCode CHAR(2) NOT NULL REFERENCES Countries (Code),
    PaymentTermsCode VARCHAR(10) NOT NULL REFERENCES PaymentTerms (Code)
);
CREATE TABLE ChangeLog (
    ChangeId INTEGER PRIMARY KEY,
    ChangedAt DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
    TableName VARCHAR(60) NOT NULL,
    RecordId INT NOT NULL,
    FieldName VARCHAR(60) NOT NULL,
    OldValue NVARCHAR(200),
    NewValue NVARCHAR(200)
);

CREATE TABLE "HR.Departments" (
    Code VARCHAR(10) NOT NULL PRIMARY KEY,
    Name NVARCHAR(40) NOT NULL
);
CREATE TABLE "HR.Employees" (
    EmployeeId INTEGER PRIMARY KEY,
    FirstName NVARCHAR(40) NOT NULL,
    LastName NVARCHAR(40) NOT NULL,
    Email NVARCHAR(80) NOT NULL UNIQUE,
    Phone VARCHAR(24),
    BirthDate DATE NOT NULL,
    NationalId VARCHAR(20),
    JobTitle NVARCHAR(40) NOT NULL,
    DepartmentCode VARCHAR(10) NOT NULL REFERENCES "HR.Departments" (Code),
    ManagerId INT REFERENCES "HR.Employees" (EmployeeId),
    HireDate DATE NOT NULL,
    Salary DECIMAL(10,2) NOT NULL CONSTRAINT CK_Employees_Salary CHECK (Salary > 0)
);
CREATE TABLE "HR.SalaryHistory" (
    EmployeeId INT NOT NULL REFERENCES "HR.Employees" (EmployeeId) ON DELETE CASCADE,
    ValidFrom DATE NOT NULL,
    Salary DECIMAL(10,2) NOT NULL,
    PRIMARY KEY (EmployeeId, ValidFrom)
);

CREATE TABLE "Inventory.Categories" (
    Code VARCHAR(10) NOT NULL PRIMARY KEY,
    Name NVARCHAR(40) NOT NULL
);
CREATE TABLE "Inventory.Items" (
    ItemNo VARCHAR(12) NOT NULL PRIMARY KEY,
    Name NVARCHAR(80) NOT NULL,
    CategoryCode VARCHAR(10) NOT NULL REFERENCES "Inventory.Categories" (Code),
    VendorNo VARCHAR(10) NOT NULL,
    UnitCost DECIMAL(10,2) NOT NULL,
    UnitPrice DECIMAL(10,2) NOT NULL,
    Margin DECIMAL(10,2) GENERATED ALWAYS AS (UnitPrice - UnitCost),
    WeightKg FLOAT,
    IsDiscontinued BIT NOT NULL DEFAULT 0,
    Embedding VECTOR(8)
);
CREATE TABLE "Inventory.Warehouses" (
    Code VARCHAR(10) NOT NULL PRIMARY KEY,
    Name NVARCHAR(40) NOT NULL,
    CountryCode CHAR(2) NOT NULL REFERENCES Countries (Code)
);
CREATE TABLE "Inventory.StockMovements" (
    MovementId INTEGER PRIMARY KEY,
    PostedAt DATETIME NOT NULL,
    ItemNo VARCHAR(12) NOT NULL,
    WarehouseCode VARCHAR(10) NOT NULL,
    MovementType VARCHAR(12) NOT NULL,
    DocumentNo VARCHAR(12),
    Quantity INT NOT NULL,
    CostAmount DECIMAL(12,2) NOT NULL
);

CREATE TABLE "Sales.Orders" (
    OrderId INTEGER PRIMARY KEY,
    OrderNo VARCHAR(12) NOT NULL UNIQUE,
    CustomerId INT NOT NULL REFERENCES Customers (CustomerId),
    OrderDate DATE NOT NULL,
    Status VARCHAR(12) NOT NULL DEFAULT 'Open' CONSTRAINT CK_Orders_Status CHECK (Status IN ('Open', 'Shipped', 'Invoiced', 'Cancelled')),
    Channel VARCHAR(10) NOT NULL,
    SalesRepId INT REFERENCES "HR.Employees" (EmployeeId),
    Total DECIMAL(12,2) NOT NULL
);
CREATE TABLE "Sales.OrderLines" (
    OrderId INT NOT NULL REFERENCES "Sales.Orders" (OrderId) ON DELETE CASCADE,
    LineNumber INT NOT NULL,
    ItemNo VARCHAR(12) NOT NULL REFERENCES "Inventory.Items" (ItemNo),
    Quantity INT NOT NULL CONSTRAINT CK_OrderLines_Quantity CHECK (Quantity > 0),
    UnitPrice DECIMAL(10,2) NOT NULL,
    DiscountPercent DECIMAL(5,2) NOT NULL DEFAULT 0,
    Amount DECIMAL(12,2) NOT NULL,
    PRIMARY KEY (OrderId, LineNumber)
) WITHOUT ROWID;
CREATE TABLE "Sales.Shipments" (
    ShipmentId INTEGER PRIMARY KEY,
    OrderNo VARCHAR(12) NOT NULL,
    WarehouseCode VARCHAR(10) NOT NULL REFERENCES "Inventory.Warehouses" (Code),
    ShippedAt DATETIME NOT NULL,
    Carrier VARCHAR(20) NOT NULL,
    RecipientName NVARCHAR(80) NOT NULL,
    RecipientAddress NVARCHAR(140) NOT NULL
);
CREATE TABLE "Sales.Invoices" (
    InvoiceNo VARCHAR(12) NOT NULL PRIMARY KEY,
    OrderId INT NOT NULL REFERENCES "Sales.Orders" (OrderId),
    CustomerId INT NOT NULL REFERENCES Customers (CustomerId),
    InvoiceDate DATE NOT NULL,
    DueDate DATE NOT NULL,
    NetAmount DECIMAL(12,2) NOT NULL,
    TaxAmount DECIMAL(12,2) NOT NULL,
    Total DECIMAL(12,2) NOT NULL,
    Status VARCHAR(10) NOT NULL CONSTRAINT CK_Invoices_Status CHECK (Status IN ('Open', 'Paid', 'Overdue'))
);
CREATE TABLE "Sales.InvoiceLines" (
    InvoiceNo VARCHAR(12) NOT NULL REFERENCES "Sales.Invoices" (InvoiceNo) ON DELETE CASCADE,
    LineNumber INT NOT NULL,
    ItemNo VARCHAR(12) NOT NULL REFERENCES "Inventory.Items" (ItemNo),
    Quantity INT NOT NULL,
    Amount DECIMAL(12,2) NOT NULL,
    PRIMARY KEY (InvoiceNo, LineNumber)
) WITHOUT ROWID;
CREATE TABLE "Sales.SupportTickets" (
    TicketId INTEGER PRIMARY KEY,
    CustomerId INT NOT NULL REFERENCES Customers (CustomerId),
    OpenedAt DATETIME NOT NULL,
    ClosedAt DATETIME,
    Priority VARCHAR(10) NOT NULL,
    Status VARCHAR(10) NOT NULL,
    Message TEXT NOT NULL
);

CREATE TABLE "Purchasing.PurchaseOrders" (
    PurchaseOrderNo VARCHAR(12) NOT NULL PRIMARY KEY,
    VendorNo VARCHAR(10) NOT NULL REFERENCES Vendors (VendorNo),
    OrderDate DATE NOT NULL,
    Status VARCHAR(10) NOT NULL
);
CREATE TABLE "Purchasing.PurchaseOrderLines" (
    PurchaseOrderNo VARCHAR(12) NOT NULL REFERENCES "Purchasing.PurchaseOrders" (PurchaseOrderNo),
    LineNumber INT NOT NULL,
    ItemNo VARCHAR(12) NOT NULL REFERENCES "Inventory.Items" (ItemNo),
    Quantity INT NOT NULL,
    UnitCost DECIMAL(10,2) NOT NULL,
    PRIMARY KEY (PurchaseOrderNo, LineNumber)
) WITHOUT ROWID;

CREATE TABLE "Finance.Accounts" (
    AccountCode VARCHAR(10) NOT NULL PRIMARY KEY,
    Name NVARCHAR(40) NOT NULL,
    Category VARCHAR(12) NOT NULL
);
CREATE TABLE "Finance.LedgerEntries" (
    EntryId INTEGER PRIMARY KEY,
    PostingDate DATE NOT NULL,
    AccountCode VARCHAR(10) NOT NULL REFERENCES "Finance.Accounts" (AccountCode),
    DocumentType VARCHAR(10) NOT NULL,
    InvoiceNo VARCHAR(12) NOT NULL,
    CustomerNo VARCHAR(10) NOT NULL,
    Amount DECIMAL(14,2) NOT NULL
);
CREATE TABLE "Finance.Payments" (
    PaymentId INTEGER PRIMARY KEY,
    InvoiceNo VARCHAR(12) NOT NULL REFERENCES "Sales.Invoices" (InvoiceNo),
    PaidOn DATE NOT NULL,
    Amount DECIMAL(12,2) NOT NULL,
    Method VARCHAR(12) NOT NULL,
    PayerName NVARCHAR(80) NOT NULL,
    IBAN VARCHAR(34)
);

CREATE INDEX IX_Customers_CountryCode ON Customers (CountryCode);
CREATE INDEX IX_Contacts_CustomerNo ON Contacts (CustomerNo);
CREATE INDEX IX_Orders_CustomerId ON "Sales.Orders" (CustomerId, OrderDate DESC);
CREATE INDEX IX_Orders_OrderDate ON "Sales.Orders" (OrderDate);
CREATE INDEX IX_Orders_Open ON "Sales.Orders" (SalesRepId) WHERE Status = 'Open';
CREATE INDEX IX_OrderLines_ItemNo ON "Sales.OrderLines" (ItemNo);
CREATE INDEX IX_Invoices_CustomerId ON "Sales.Invoices" (CustomerId);
CREATE INDEX IX_Payments_InvoiceNo ON "Finance.Payments" (InvoiceNo);
CREATE INDEX IX_LedgerEntries_PostingDate ON "Finance.LedgerEntries" (PostingDate);
CREATE INDEX IX_StockMovements_PostedAt ON "Inventory.StockMovements" (PostedAt);

CREATE VIEW CustomerOverview AS
SELECT c.CustomerId, c.Name, c.Email, c.City, n.Name AS Country, c.Segment,
       COUNT(o.OrderId) AS Orders, SUM(o.Total) AS Revenue, MAX(o.OrderDate) AS LastOrderDate
FROM Customers AS c
JOIN Countries AS n ON n.Code = c.CountryCode
LEFT JOIN "Sales.Orders" AS o ON o.CustomerId = c.CustomerId AND o.Status <> 'Cancelled'
GROUP BY c.CustomerId, c.Name, c.Email, c.City, n.Name, c.Segment;

CREATE VIEW "Sales.OpenInvoices" AS
SELECT i.InvoiceNo, i.InvoiceDate, i.DueDate, i.Total, i.Status, c.CustomerId, c.Name AS CustomerName, c.Phone
FROM "Sales.Invoices" AS i
JOIN Customers AS c ON c.CustomerId = i.CustomerId
WHERE i.Status <> 'Paid';

CREATE VIEW "Inventory.StockOnHand" AS
SELECT m.ItemNo, m.WarehouseCode, SUM(m.Quantity) AS Quantity, SUM(m.CostAmount) AS StockValue
FROM "Inventory.StockMovements" AS m
GROUP BY m.ItemNo, m.WarehouseCode;

CREATE VIEW "Finance.TrialBalance" AS
SELECT a.AccountCode, a.Name, a.Category, SUM(e.Amount) AS Balance
FROM "Finance.Accounts" AS a
LEFT JOIN "Finance.LedgerEntries" AS e ON e.AccountCode = a.AccountCode
GROUP BY a.AccountCode, a.Name, a.Category;

CREATE VIEW "HR.Directory" AS
SELECT e.EmployeeId, e.FirstName, e.LastName, e.Email, e.JobTitle, d.Name AS Department, m.LastName AS Manager
FROM "HR.Employees" AS e
JOIN "HR.Departments" AS d ON d.Code = e.DepartmentCode
LEFT JOIN "HR.Employees" AS m ON m.EmployeeId = e.ManagerId;

CREATE TRIGGER TR_Customers_LogCreditLimit AFTER UPDATE OF CreditLimit ON Customers
BEGIN
    INSERT INTO ChangeLog (TableName, RecordId, FieldName, OldValue, NewValue)
    VALUES ('Customers', NEW.CustomerId, 'CreditLimit', OLD.CreditLimit, NEW.CreditLimit);
END;

INSERT INTO Currencies VALUES
    ('EUR', 'Euro', 1), ('GBP', 'Pound sterling', 0.85), ('USD', 'US dollar', 1.08), ('PLN', 'Polish złoty', 4.3),
    ('UAH', 'Ukrainian hryvnia', 43.5), ('JPY', 'Japanese yen', 162), ('AED', 'UAE dirham', 3.97);
INSERT INTO Countries VALUES
    ('DE', 'Germany', 'Europe', 'EUR'), ('FR', 'France', 'Europe', 'EUR'), ('GB', 'United Kingdom', 'Europe', 'GBP'),
    ('US', 'United States', 'Americas', 'USD'), ('PL', 'Poland', 'Europe', 'PLN'), ('GR', 'Greece', 'Europe', 'EUR'),
    ('UA', 'Ukraine', 'Europe', 'UAH'), ('JP', 'Japan', 'Asia', 'JPY'), ('AE', 'United Arab Emirates', 'Asia', 'AED');
INSERT INTO PaymentTerms VALUES
    ('PREPAID', 'Paid with the order', 0), ('NET14', 'Due in 14 days', 14), ('NET30', 'Due in 30 days', 30), ('NET60', 'Due in 60 days', 60);
INSERT INTO "HR.Departments" VALUES
    ('MGMT', 'Management'), ('SALES', 'Sales'), ('BUY', 'Purchasing'), ('STORE', 'Warehouse'), ('FIN', 'Finance');
INSERT INTO "Inventory.Warehouses" VALUES ('MAIN', 'Main warehouse', 'DE'), ('WEST', 'Western depot', 'FR'), ('EAST', 'Eastern depot', 'PL');
INSERT INTO "Finance.Accounts" VALUES
    ('1200', 'Bank', 'Asset'), ('1400', 'Receivables', 'Asset'), ('2300', 'Tax payable', 'Liability'), ('4000', 'Sales revenue', 'Income');

CREATE TABLE sqltoai_notes (schema_name TEXT NOT NULL, object_name TEXT, column_name TEXT, description TEXT);
INSERT INTO sqltoai_notes VALUES
    ('dbo', 'Customers', NULL, 'People, dealers and clubs who buy from us. All are invented.'),
    ('dbo', 'Customers', 'CustomerNo', 'The number printed on documents. Contacts and the ledger refer to it without a foreign key.'),
    ('dbo', 'Customers', 'CreditLimit', 'The most that may be owed, in euros.'),
    ('dbo', 'Customers', 'IsBlocked', 'Set when no further orders are taken.'),
    ('dbo', 'Contacts', NULL, 'People to talk to at dealers and clubs.'),
    ('dbo', 'Vendors', NULL, 'Suppliers of the items.'),
    ('dbo', 'Countries', NULL, 'The countries that we trade with.'),
    ('dbo', 'Currencies', NULL, 'Exchange rates. All amounts in this database are in euros.'),
    ('dbo', 'PaymentTerms', NULL, 'When an invoice is due.'),
    ('dbo', 'ChangeLog', NULL, 'Changes to credit limits, written by a trigger.'),
    ('dbo', 'CustomerOverview', NULL, 'Each customer with the number and value of their orders.'),
    ('Sales', 'Orders', NULL, 'Sales orders from 2023 to 2025.'),
    ('Sales', 'Orders', 'Status', 'Open, Shipped, Invoiced or Cancelled.'),
    ('Sales', 'Orders', 'Total', 'The sum of the lines, before tax.'),
    ('Sales', 'OrderLines', NULL, 'The items of an order.'),
    ('Sales', 'OrderLines', 'Amount', 'Quantity times unit price, less the discount.'),
    ('Sales', 'Shipments', NULL, 'Deliveries. They refer to an order by its number.'),
    ('Sales', 'Invoices', NULL, 'One invoice for each order that was invoiced.'),
    ('Sales', 'Invoices', 'Status', 'Open, Paid or Overdue, as of the end of 2025.'),
    ('Sales', 'InvoiceLines', NULL, 'The items of an invoice.'),
    ('Sales', 'SupportTickets', NULL, 'Questions and complaints.'),
    ('Sales', 'SupportTickets', 'Message', 'Free text, which often holds a name or a phone number.'),
    ('Sales', 'OpenInvoices', NULL, 'Unpaid invoices, and whom to call.'),
    ('Purchasing', 'PurchaseOrders', NULL, 'Orders that we place with vendors.'),
    ('Purchasing', 'PurchaseOrderLines', NULL, 'The items of a purchase order.'),
    ('Inventory', 'Categories', NULL, 'Groups of items.'),
    ('Inventory', 'Items', NULL, 'The products that we sell.'),
    ('Inventory', 'Items', 'Embedding', 'A made-up vector in which items of one category lie close together.'),
    ('Inventory', 'Warehouses', NULL, 'Where stock is kept.'),
    ('Inventory', 'StockMovements', NULL, 'Every change in stock. It is the largest table, and has no index on item or document.'),
    ('Inventory', 'StockMovements', 'DocumentNo', 'The sales or purchase order, if there is one.'),
    ('Inventory', 'StockMovements', 'Quantity', 'Positive into the warehouse, negative out of it.'),
    ('Inventory', 'StockOnHand', NULL, 'The stock of each item in each warehouse.'),
    ('Finance', 'Accounts', NULL, 'The chart of accounts.'),
    ('Finance', 'LedgerEntries', NULL, 'The ledger of sales and payments. The entries of a document add up to zero.'),
    ('Finance', 'LedgerEntries', 'Amount', 'Positive for a debit, negative for a credit.'),
    ('Finance', 'Payments', NULL, 'Money received for invoices.'),
    ('Finance', 'TrialBalance', NULL, 'The balance of each account.'),
    ('HR', 'Departments', NULL, 'The parts of the company.'),
    ('HR', 'Employees', NULL, 'The staff. All are invented.'),
    ('HR', 'Employees', 'Salary', 'Gross per year.'),
    ('HR', 'SalaryHistory', NULL, 'Each salary that an employee has had.'),
    ('HR', 'Directory', NULL, 'Who works where, and for whom.');
