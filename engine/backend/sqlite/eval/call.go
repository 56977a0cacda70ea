package eval

import (
	"time"

	"github.com/shopspring/decimal"

	"sqltoai/engine/value"
)

// Builtin is a scalar function or an aggregate, before its types are known.
type Builtin struct {
	Least, Most int // arguments
	// Run computes a scalar function. Unless TakesNull is set, a NULL argument gives NULL without it.
	Run func(c *Call) Datum
	// Start begins one group of an aggregate, which never sees a row whose first argument is NULL unless TakesNull is set.
	Start     func() Accumulator
	TakesNull bool
	Volatile  bool // gives another result at each call
}

// Accumulator is the state of one group, or of one window frame.
type Accumulator interface {
	Add(c *Call)
	Remove(c *Call) // the oldest row
	Result(c *Call) Datum
}

// Function is a builtin with the types of its arguments and of its result.
type Function struct {
	Builtin
	Types  []value.Type
	Result value.Type
	// Collation is for functions that search a text.
	Collation Collation
}

// Call is a function at work on one connection. Its accessors convert an argument as SQL Server does implicitly.
// The first failure sticks in Err, and the result is then to be ignored.
type Call struct {
	*Function
	Args []Datum
	Err  error

	pattern *pattern // the last LIKE pattern
	vectors *vectors
}

// Scalar returns the function's value for Args.
func (c *Call) Scalar() Datum {
	if !c.TakesNull {
		for i := range c.Args {
			if c.Args[i].IsNull() {
				return Datum{}
			}
		}
	}
	return c.Run(c)
}

func (c *Call) fail(err error) Datum {
	if c.Err == nil {
		c.Err = err
	}
	return Datum{}
}

func (c *Call) check(d Datum, err error) Datum {
	if err != nil {
		return c.fail(err)
	}
	return d
}

func (c *Call) has(i int) bool { return i < len(c.Args) }

func (c *Call) as(i int, t value.Type) Datum {
	return c.check(Convert(c.Args[i], c.Types[i], t, NoStyle))
}

func (c *Call) text(i int) string {
	if c.Args[i].Kind == TextKind && c.Types[i].IsText() {
		return c.Args[i].S
	}
	return c.as(i, AnyText).S
}

func (c *Call) runes(i int) []rune { return []rune(c.text(i)) }

func (c *Call) int(i int) int64 {
	if c.Args[i].Kind == IntKind && c.Types[i].IsInteger() {
		return c.Args[i].N
	}
	return c.as(i, AnyInteger).N
}

// intOr is int for an optional argument.
func (c *Call) intOr(i int, absent int64) int64 {
	if !c.has(i) {
		return absent
	}
	return c.int(i)
}

func (c *Call) float(i int) float64 { return c.as(i, AnyFloat).F }

// exact returns an argument as a number, and the scale at which to read it.
func (c *Call) exact(i int) (Datum, int) {
	switch d, t := c.Args[i], c.Types[i]; {
	case !IsExact(t) && !t.IsInteger() || misfit(d, t):
		return c.as(i, c.Result), scaleOf(c.Result)
	case t.IsInteger() && d.Kind == RealKind: // a fraction in an integer column keeps its digits
		return d, FloatDigits + 2
	default:
		return d, scaleOf(t)
	}
}

// decimal returns the first argument.
func (c *Call) decimal() decimal.Decimal { return decimalOf(c.exact(0)) }

func (c *Call) time(i int) time.Time {
	d, t := c.Args[i], c.Types[i]
	switch {
	case IsTemporal(t) && !misfit(d, t):
		return momentOf(d)
	case t.Family() == value.NumberFamily:
		return momentOf(c.as(i, value.Type{Base: value.DateTime}))
	}
	return momentOf(c.as(i, value.Type{Base: value.DateTimeOffset, Scale: 7}))
}

// ofTime returns a moment as the function's result.
func (c *Call) ofTime(moment time.Time) Datum {
	if !IsTemporal(c.Result) {
		return c.check(Convert(zoned(moment), value.Type{Base: value.DateTimeOffset}, AnyText, 120))
	}
	t := c.Result
	if t.Base == value.DateTime {
		t = StoredDateTime
	}
	return c.check(fitTime(moment, t))
}
