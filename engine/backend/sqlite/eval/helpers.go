package eval

import "math"

// The functions here are no T-SQL. The translator prints them for what SQLite's own clauses lack.

// widen returns a decimal in the form that sorts, and narrow undoes that.
func widen(c *Call) Datum {
	if misfit(c.Args[0], c.Result) {
		return c.Args[0]
	}
	return wideOf(c.decimal())
}

func narrow(c *Call) Datum {
	if !isWide(c.Args[0]) {
		return c.Args[0]
	}
	return ofDecimal(c.decimal())
}

// rowCount checks the number of a TOP, OFFSET or FETCH. SQLite would take a negative one for "all".
func rowCount(c *Call) Datum {
	if c.Args[0].Kind != IntKind || c.Args[0].N < 0 {
		return c.fail(errorf("The number of rows in TOP, OFFSET or FETCH must be an integer that is not negative."))
	}
	return c.Args[0]
}

// percentOf returns how many of a number of rows TOP PERCENT keeps.
func percentOf(c *Call) Datum {
	percent := c.float(0)
	if c.Args[0].IsNull() || percent < 0 || percent > 100 {
		return c.fail(errorf("Percent values must be between 0 and 100."))
	}
	return Int(int64(math.Ceil(percent * c.float(1) / 100)))
}

// deeper counts one more level of a recursive CTE, up to a limit unless that is 0.
func deeper(c *Call) Datum {
	depth, limit := c.int(0)+1, c.int(1)
	if limit > 0 && depth > limit {
		return c.fail(errorf("The maximum recursion %d has been exhausted. End the recursion sooner, or add OPTION (MAXRECURSION n).", limit))
	}
	return Int(depth)
}
