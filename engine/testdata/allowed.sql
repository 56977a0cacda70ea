-- Everyday queries of Chinook, one a line. After each, its columns: c is clear and m is masked.
SELECT TOP (3) c.CustomerId, c.FirstName, c.[LastName] FROM [dbo].[Customer] AS c WITH (NOLOCK) ORDER BY c.CustomerId DESC; -- cmm
SELECT Country, COUNT(*) AS n FROM Customer GROUP BY Country HAVING COUNT(*) > 4 ORDER BY n DESC, MIN(CustomerId) -- mc
SELECT DISTINCT Country FROM Employee -- m
SELECT COUNT(DISTINCT Country), COUNT(Company), COUNT_BIG(*) FROM Customer -- ccc
SELECT MIN(LastName), MAX(LastName) FROM Employee -- mm
SELECT MIN(BirthDate), MAX(HireDate) FROM Employee -- mm
SELECT CustomerId, CONCAT(FirstName, ' ', LastName) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CONCAT(LastName, ', ', FirstName, ' <', Email, '>') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CONCAT_WS(', ', Address, City, State, Country) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CONCAT(Address, ', ', City, ' ', PostalCode, ', ', Country) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CONCAT(FirstName, ' ', LastName, ' (', Company, ')') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, City + ISNULL(', ' + State, '') + ', ' + Country FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(FirstName, '') + ' ' + ISNULL(LastName, '') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, LTRIM(RTRIM(ISNULL(FirstName, '') + ' ' + ISNULL(LastName, ''))) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, FirstName + SPACE(1) + LastName FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, Address + CHAR(13) + CHAR(10) + City FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, City + '-' + Country FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, 'Dear ' + FirstName + ',' FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, COALESCE(Company, 'Private') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(State, 'N/A') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(Company, '-') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, COALESCE(Company, FirstName + ' ' + LastName) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(Company, FirstName + ' ' + LastName) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(Fax, Phone) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, ISNULL(NULLIF(LTRIM(Company), ''), LastName) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, COALESCE(State, City, Country, 'unknown') FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CASE WHEN Company IS NULL THEN LastName ELSE Company END FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, IIF(Country = 'USA', State, Country) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CASE Country WHEN 'USA' THEN 'home' WHEN 'Canada' THEN 'near' ELSE 'far' END FROM Customer ORDER BY 1 -- cc
SELECT CustomerId, IIF(Company IS NULL, 'B2C', 'B2B') FROM Customer ORDER BY 1 -- cc
SELECT ISNULL(State, 'none'), COUNT(*) FROM Customer GROUP BY ISNULL(State, 'none') ORDER BY MIN(CustomerId) -- mc
SELECT CustomerId, LOWER(Email) FROM Customer WHERE CustomerId < 4 ORDER BY 1 -- cm
SELECT CustomerId, TRIM(City) FROM Customer WHERE CustomerId < 4 ORDER BY 1 -- cm
SELECT CustomerId, CAST(Email AS nvarchar(200)) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, CONVERT(varchar(max), Phone) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, Email COLLATE DATABASE_DEFAULT FROM Customer ORDER BY 1 -- cm
SELECT CustomerId FROM Customer WHERE Country IN ('Brazil', N'Canada') AND State NOT IN ('SP') ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE Country != 'USA' AND Fax IS NOT NULL ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE Email LIKE '%@gmail.com' OR Email LIKE '%yahoo%' ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE LOWER(Email) NOT LIKE '%.com' ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE Email LIKE '%gmail%.com' ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE Phone LIKE '+49 0711%' ORDER BY 1 -- c
SELECT CustomerId FROM Customer WHERE FirstName + ' ' + LastName = 'Frank Harris' -- c
SELECT CustomerId FROM Customer WHERE CONCAT(FirstName, ' ', LastName) IN ('Frank Harris', 'Tim Goyer') ORDER BY 1 -- c
SELECT COUNT(*) FROM Customer WHERE NULLIF(Company, '') IS NULL -- c
SELECT COUNT(*) FROM Customer WHERE Company > '' -- c
SELECT COUNT(*) FROM Customer WHERE COALESCE(State, '') = '' -- c
SELECT COUNT(*) FROM Customer WHERE ISNULL(State, '') = 'CA' -- c
SELECT COUNT(*) FROM Customer WHERE LastName COLLATE Latin1_General_CI_AI = 'Kohler' -- c
SELECT COUNT(*) FROM Customer c JOIN Invoice i ON i.CustomerId = c.CustomerId WHERE ISNULL(c.State, '') <> ISNULL(i.BillingState, '') -- c
SELECT COUNT(*) FROM Customer WHERE Country IN (SELECT Country FROM Employee) -- c
SELECT COUNT(*) FROM Customer WHERE City NOT IN (SELECT City FROM Employee WHERE City IS NOT NULL) -- c
SELECT COUNT(*) FROM Customer WHERE Country = (SELECT Country FROM Customer WHERE CustomerId = 1) -- c
SELECT COUNT(*) FROM Customer WHERE Country = ANY (SELECT Country FROM Employee) -- c
SELECT a.CustomerId, b.CustomerId FROM Customer a JOIN Customer b ON a.City = b.City AND a.CustomerId < b.CustomerId ORDER BY 1, 2 -- cc
SELECT COUNT(*) FROM Employee a JOIN Employee b ON a.LastName < b.LastName -- c
SELECT COUNT(*) FROM Employee e JOIN Employee m ON m.EmployeeId = e.ReportsTo WHERE e.HireDate < m.HireDate -- c
SELECT EmployeeId FROM Employee WHERE BirthDate = '1962-02-18' -- c
SELECT EmployeeId FROM Employee WHERE BirthDate = '19620218' -- c
SELECT EmployeeId FROM Employee WHERE BirthDate = CAST('1962-02-18' AS date) -- c
SELECT EmployeeId FROM Employee WHERE HireDate IN ('2002-08-14T00:00:00', '2003-10-17 00:00:00.000') ORDER BY 1 -- c
SELECT EmployeeId FROM Employee WHERE HireDate = (SELECT MIN(HireDate) FROM Employee) -- c
SELECT TOP 3 EmployeeId, HireDate FROM Employee ORDER BY HireDate DESC, EmployeeId -- cm
SELECT EmployeeId, CAST(BirthDate AS datetime2) FROM Employee ORDER BY 1 -- cm
SELECT EmployeeId, COALESCE(HireDate, BirthDate) FROM Employee ORDER BY 1 -- cm
SELECT * FROM StaffDates ORDER BY EmployeeId -- cm
SELECT EmployeeId, RANK() OVER (ORDER BY HireDate) FROM Employee ORDER BY 1 -- cc
SELECT EmployeeId, LAG(LastName) OVER (ORDER BY EmployeeId), LEAD(LastName, 1, '') OVER (ORDER BY EmployeeId) FROM Employee ORDER BY 1 -- cmm
SELECT CustomerId, FIRST_VALUE(Email) OVER (PARTITION BY Country ORDER BY CustomerId) FROM Customer ORDER BY 1 -- cm
SELECT CustomerId, COUNT(*) OVER (PARTITION BY Country) FROM Customer ORDER BY 1 -- cc
SELECT ReportsTo, STRING_AGG(LastName, ', ') WITHIN GROUP (ORDER BY LastName) FROM Employee GROUP BY ReportsTo ORDER BY 1 -- cm
SELECT ReportsTo, STRING_AGG(CAST(FirstName + ' ' + LastName AS nvarchar(max)), '; ') WITHIN GROUP (ORDER BY EmployeeId) FROM Employee GROUP BY ReportsTo ORDER BY 1 -- cm
SELECT STRING_AGG(Name, ', ') WITHIN GROUP (ORDER BY GenreId) FROM Genre WHERE GenreId < 5 -- c
SELECT e.FirstName + ' ' + e.LastName AS Employee, m.FirstName + ' ' + m.LastName AS Manager FROM Employee e LEFT JOIN Employee m ON m.EmployeeId = e.ReportsTo ORDER BY Employee -- mm
SELECT e.LastName, ISNULL(m.FirstName + ' ' + m.LastName, 'No manager') FROM Employee e LEFT JOIN Employee m ON m.EmployeeId = e.ReportsTo ORDER BY e.EmployeeId -- mm
SELECT e.FirstName + ' ' + e.LastName AS Rep, SUM(i.Total) FROM Employee e JOIN Customer c ON c.SupportRepId = e.EmployeeId JOIN Invoice i ON i.CustomerId = c.CustomerId GROUP BY e.FirstName + ' ' + e.LastName ORDER BY 2 DESC -- mc
WITH t AS (SELECT EmployeeId, CAST(LastName AS nvarchar(max)) AS Path FROM Employee WHERE ReportsTo IS NULL UNION ALL SELECT e.EmployeeId, t.Path + ' > ' + e.LastName FROM Employee e JOIN t ON e.ReportsTo = t.EmployeeId) SELECT * FROM t ORDER BY EmployeeId -- cm
WITH t AS (SELECT EmployeeId, FirstName + ' ' + LastName AS n, 1 AS lvl FROM Employee WHERE ReportsTo IS NULL UNION ALL SELECT e.EmployeeId, e.FirstName + ' ' + e.LastName, lvl + 1 FROM Employee e JOIN t ON e.ReportsTo = t.EmployeeId) SELECT * FROM t ORDER BY 1 OPTION (MAXRECURSION 10) -- cmc
WITH r AS (SELECT BillingCountry, CustomerId, SUM(Total) s, ROW_NUMBER() OVER (PARTITION BY BillingCountry ORDER BY SUM(Total) DESC, CustomerId) rn FROM Invoice GROUP BY BillingCountry, CustomerId) SELECT BillingCountry, CustomerId, s FROM r WHERE rn = 1 ORDER BY CustomerId -- mcc
with totals as (select customerid, sum(total) as Total from invoice group by customerid) select top 3 CustomerID, total from totals where exists (select 1 from customer where customerid = totals.customerid) order by TOTAL desc, 1 -- cc
WITH t AS (SELECT CustomerId, SUM(Total) AS total FROM Invoice GROUP BY CustomerId) SELECT TOP 3 CustomerId, total AS Total FROM t ORDER BY total DESC, 1 -- cc
WITH t AS (SELECT CustomerId, SUM(Total) AS total FROM Invoice GROUP BY CustomerId) SELECT COUNT(*) FROM t WHERE total > (SELECT AVG(total) * 7 FROM Invoice) -- c
SELECT TOP 3 CustomerId, COUNT(*) AS 件数 FROM Invoice GROUP BY CustomerId, Total ORDER BY Total DESC, CustomerId -- cc
SELECT Country FROM Customer INTERSECT SELECT Country FROM Employee -- m
SELECT City FROM Employee EXCEPT SELECT City FROM Customer ORDER BY 1 -- m
SELECT City FROM Employee UNION SELECT City FROM Customer WHERE Country = 'Canada' AND CustomerId > 3 ORDER BY City -- m
SELECT 1, Company FROM Customer WHERE CustomerId = 1 UNION ALL SELECT 2, NULL ORDER BY 1 -- cm
SELECT BillingCountry, SUM(Total) FROM Invoice WHERE CustomerId < 3 GROUP BY BillingCountry UNION ALL SELECT 'Total', SUM(Total) FROM Invoice ORDER BY 2, 2 -- mc
SELECT BillingCountry, SUM(Total) FROM Invoice WHERE CustomerId IN (1, 6) GROUP BY ROLLUP (BillingCountry) ORDER BY 2 -- mc
SELECT CASE WHEN GROUPING(BillingCountry) = 1 THEN 'All' ELSE BillingCountry END, SUM(Total) FROM Invoice WHERE CustomerId IN (1, 6) GROUP BY BillingCountry WITH ROLLUP ORDER BY 2 -- mc
SELECT * FROM (SELECT YEAR(InvoiceDate) y, BillingCountry, Total FROM Invoice) s PIVOT (SUM(Total) FOR BillingCountry IN ([USA], [Canada])) p ORDER BY y -- ccc
SELECT TOP 2 * FROM (SELECT YEAR(InvoiceDate) y, BillingCountry, Total FROM Invoice) s PIVOT (SUM(Total) FOR y IN ([2021], [2022])) p ORDER BY [2021] DESC -- mcc
SELECT CustomerId, k, v FROM Customer CROSS APPLY (VALUES ('phone', Phone), ('fax', Fax)) x(k, v) WHERE CustomerId = 1 ORDER BY k -- ccm
SELECT TOP 3 i.InvoiceId, (SELECT LastName FROM Customer c WHERE c.CustomerId = i.CustomerId) FROM Invoice i ORDER BY 1 -- cm
SELECT TOP 3 a.ArtistId, x.Title FROM Artist a OUTER APPLY (SELECT TOP 1 Title FROM Album WHERE ArtistId = a.ArtistId ORDER BY AlbumId) x ORDER BY 1 -- cm
SELECT TOP 5 ar.Name, COUNT(*) AS Tracks FROM Artist ar JOIN Album al ON al.ArtistId = ar.ArtistId JOIN Track t ON t.AlbumId = al.AlbumId GROUP BY ar.Name ORDER BY Tracks DESC -- mc
SELECT TOP 3 AlbumId, Title FROM Album WHERE ArtistId = (SELECT ArtistId FROM Artist WHERE Name = 'AC/DC') ORDER BY 1 -- cm
SELECT COUNT(*) FROM Playlist p JOIN Genre g ON g.Name = p.Name -- c
SELECT COUNT(*) FROM Playlist p JOIN Genre g ON UPPER(g.Name) = UPPER(p.Name) -- c
SELECT COUNT(*) FROM Playlist WHERE Name IN (SELECT Label FROM GenreList) -- c
SELECT COUNT(*) FROM Track t JOIN Album a ON a.AlbumId = t.AlbumId WHERE t.Name = a.Title -- c
SELECT COUNT(*) FROM Track WHERE LEN(Name) > 50 AND CHARINDEX('(', Name) > 0 -- c
SELECT COUNT(*) FROM Track WHERE Name LIKE '[0-9]%' OR Name BETWEEN 'Y' AND 'Z' -- c
SELECT TOP 3 TrackId, Name FROM Track ORDER BY LEN(Name) DESC, TrackId -- cm
SELECT TOP 3 TrackId, UPPER(Name) FROM Track ORDER BY 1 -- cm
SELECT TOP 3 TrackId, COALESCE(Composer, Name) FROM Track ORDER BY 1 -- cm
SELECT TOP 3 TrackId, CASE WHEN Name LIKE 'F%' THEN 1 ELSE 0 END FROM Track ORDER BY 1 -- cc
SELECT COUNT(DISTINCT LEFT(Name, 1)) FROM Track WHERE TrackId < 20 -- c
SELECT TOP 3 UPPER(Name), LEN(Name), LEFT(Name, 2) + '-' + CAST(GenreId AS varchar) FROM Genre ORDER BY GenreId -- ccc
SELECT TOP 3 FORMAT(InvoiceDate, 'yyyy-MM'), CONVERT(varchar(10), InvoiceDate, 120) FROM Invoice ORDER BY InvoiceId -- cc
SELECT TOP 3 DATENAME(month, InvoiceDate), CONCAT('Q', DATEPART(quarter, InvoiceDate)) FROM Invoice ORDER BY InvoiceId -- cc
SELECT CAST(AVG(Total) AS decimal(10,2)), ROUND(SUM(Total) * 100.0 / 3, 1) FROM Invoice -- cc
DECLARE @c nvarchar(40) = N'Brazil'; SELECT COUNT(*) FROM Customer WHERE Country = @c -- c
DECLARE @c nvarchar(40) = NULL; SELECT COUNT(*) FROM Customer WHERE @c IS NULL OR Country = @c -- c
DECLARE @c nvarchar(40) = NULL; SELECT COUNT(*) FROM Customer WHERE @c IS NULL OR Country LIKE @c -- c
DECLARE @q varchar(20) = 'mail'; SELECT COUNT(*) FROM Customer WHERE Email LIKE '%' + @q + '%' -- c
DECLARE @q varchar(20) = 'mail'; SELECT COUNT(*) FROM Customer WHERE Email LIKE CONCAT('%', @q, '%') -- c
DECLARE @c nvarchar(40) = (SELECT Country FROM Customer WHERE CustomerId = 1); SELECT COUNT(*) FROM Customer WHERE Country = @c -- c
DECLARE @d date = '1962-02-18'; SELECT EmployeeId FROM Employee WHERE BirthDate = @d -- c
SELECT TOP 5 CustomerId FROM Customer ORDER BY CASE WHEN Country = 'USA' THEN 0 ELSE 1 END, CustomerId -- c
SELECT TOP 5 EmployeeId FROM Employee ORDER BY LastName + ', ' + FirstName -- c
SELECT TOP 5 CustomerId FROM Customer ORDER BY ISNULL(Company, ''), CustomerId -- c
SELECT TOP 1 WITH TIES Country, COUNT(*) FROM Customer GROUP BY Country ORDER BY COUNT(*) DESC -- mc
SELECT c.* FROM Customer c WHERE CustomerId = 1 -- cmmmmmmmmmmmc
SELECT InvoiceId, CustomerId, BillingAddress, BillingCity, BillingState, BillingCountry, BillingPostalCode, BillingCity, Total FROM Invoice WHERE InvoiceId = 1 -- ccmmmmmmc
SELECT LOWER(name) FROM sys.tables WHERE name LIKE 'G%' -- c
SELECT COUNT(*) FROM (SELECT DISTINCT City, Country FROM Customer) d -- c
SELECT COUNT(*) FROM (SELECT LOWER(TRIM(Email)) e FROM Customer GROUP BY LOWER(TRIM(Email)) HAVING COUNT(*) = 1) d -- c
SELECT COUNT(DISTINCT FirstName + '|' + Country) FROM Customer -- c
SELECT COUNT(*) FROM Customer c FULL JOIN Employee e ON e.City = c.City -- c
SELECT COALESCE(c.City, e.City) FROM Customer c RIGHT JOIN Employee e ON e.City = c.City ORDER BY e.EmployeeId -- m
SELECT TOP 3 CustomerId, MAX(CASE WHEN Total > 5 THEN BillingCity END) FROM Invoice GROUP BY CustomerId ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, CHOOSE(CustomerId, FirstName, LastName, City) FROM Customer ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, NULLIF(Country, 'Germany') FROM Customer ORDER BY 1 -- cm
SELECT TOP 3 t.TrackId, COALESCE(t.Composer, g.Name) FROM Track t JOIN Genre g ON g.GenreId = t.GenreId ORDER BY 1 -- cm
SELECT TOP 3 t.TrackId, a.Title + ' - ' + t.Name FROM Track t JOIN Album a ON a.AlbumId = t.AlbumId ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, CONCAT(FirstName, ' ', LastName, ' from ', City) FROM Customer ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, ISNULL(PostalCode, 'no postal code') FROM Customer ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, UPPER(LastName) + ', ' + FirstName FROM Customer ORDER BY 1 -- cm
SELECT TOP 3 CustomerId, CONCAT(FirstName, ' ' + LastName, ', ' + City, ', ' + Country) FROM Customer ORDER BY 1 -- cm
