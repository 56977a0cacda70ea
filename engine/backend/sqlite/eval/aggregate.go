package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/shopspring/decimal"
)

// total is SUM or AVG. It is exact for integers and decimals.
type total struct {
	average bool
	count   int64
	floats  int64 // how many of the values were floats
	small   int64 // integers, or the units of decimals
	large   decimal.Decimal
	float   float64
}

func (t *total) Add(c *Call)    { t.change(c, 1) }
func (t *total) Remove(c *Call) { t.change(c, -1) }

func (t *total) change(c *Call, sign int64) {
	t.count += sign
	switch {
	case IsExact(c.Result):
		d, scale := c.exact(0)
		if n, ok := units(d, scale); ok && max(t.small, -t.small) < math.MaxInt64/2 {
			t.small += sign * n
		} else {
			t.large = t.large.Add(decimalOf(d, scale).Mul(decimal.NewFromInt(sign)))
		}
	case isFloat(c.Result) || c.Args[0].Kind != IntKind:
		t.float += float64(sign) * c.float(0)
		t.floats += sign
	default:
		t.small = c.integerArithmetic('+', t.small, sign*c.int(0)).N
	}
}

func (t *total) Result(c *Call) Datum {
	divisor := int64(1)
	if t.average {
		divisor = t.count
	}
	switch {
	case t.count == 0:
		return Datum{}
	case IsExact(c.Result):
		scale := scaleOf(c.Types[0])
		if divisor == 1 && t.large.IsZero() && max(t.small, -t.small) < unitLimit && scale <= FloatDigits {
			return ofUnits(t.small, scale)
		}
		quotient, _ := t.large.Add(decimal.New(t.small, int32(-scale))).QuoRem(decimal.NewFromInt(divisor), int32(scaleOf(c.Result)))
		return c.ofDecimal(quotient)
	case t.floats > 0:
		return c.ofFloat((t.float + float64(t.small)) / float64(divisor))
	}
	return Int(t.small / divisor)
}

// spread is a variance or standard deviation, by Welford's method.
type spread struct {
	sample, root         bool
	count, mean, squares float64
}

func (s *spread) Add(c *Call)    { s.change(c.float(0), 1) }
func (s *spread) Remove(c *Call) { s.change(c.float(0), -1) }

func (s *spread) change(x, sign float64) {
	if s.count += sign; s.count == 0 {
		s.mean, s.squares = 0, 0
		return
	}
	distance := x - s.mean
	s.mean += sign * distance / s.count
	s.squares += sign * distance * (x - s.mean)
}

func (s *spread) Result(c *Call) Datum {
	divisor := s.count
	if s.sample {
		divisor--
	}
	if divisor < 1 {
		return Datum{}
	}
	variance := max(s.squares, 0) / divisor
	if s.root {
		return c.ofFloat(math.Sqrt(variance))
	}
	return c.ofFloat(variance)
}

// percentile is PERCENTILE_CONT or PERCENTILE_DISC. Its arguments are a number, the fraction, and whether the order descends.
type percentile struct {
	continuous, descending bool
	fraction               float64
	ranked                 []ranked
	result                 Datum // kept, since each row of the partition asks
}

type ranked struct {
	rank  float64
	datum Datum
}

func (p *percentile) Add(c *Call) {
	if p.fraction, p.descending = c.float(1), c.int(2) != 0; p.fraction < 0 || p.fraction > 1 {
		c.fail(errorf("The argument of a percentile function must be between 0 and 1."))
		p.fraction = 0
	}
	rank := float64(c.Args[0].N)
	if !IsTemporal(c.Types[0]) {
		rank = c.float(0)
	}
	p.ranked, p.result = append(p.ranked, ranked{rank, c.Args[0]}), Datum{}
}

func (p *percentile) Remove(*Call) {} // its frame is the whole partition

func (p *percentile) Result(*Call) Datum {
	if len(p.ranked) == 0 || !p.result.IsNull() {
		return p.result
	}
	slices.SortFunc(p.ranked, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	if p.descending {
		slices.Reverse(p.ranked)
	}
	count := float64(len(p.ranked))
	if p.result = p.ranked[max(int(math.Ceil(p.fraction*count-1e-9)), 1)-1].datum; p.continuous {
		place := p.fraction * (count - 1)
		low, high := p.ranked[int(place)].rank, p.ranked[int(math.Ceil(place))].rank
		p.result = Real(low + (high-low)*(place-math.Floor(place)))
	}
	return p.result
}

// only is the value of a scalar subquery.
type only struct {
	datum Datum
	seen  bool
}

func (o *only) Add(c *Call) {
	if o.seen {
		c.fail(errorf("Subquery returned more than 1 value. That is not permitted where it is used as an expression: add TOP 1, an aggregate, or use IN."))
	}
	o.datum, o.seen = c.Args[0], true
}

func (o *only) Remove(*Call)       {}
func (o *only) Result(*Call) Datum { return o.datum }

// packer gathers rows for Unpack.
type packer struct{ table []byte }

func (p *packer) Add(c *Call) {
	if p.table = Pack(p.table, c.Args...); len(p.table) > MaxBytes {
		c.fail(ErrTooLarge)
	}
}

func (p *packer) Remove(*Call)       {}
func (p *packer) Result(*Call) Datum { return Blob(string(p.table)) }
