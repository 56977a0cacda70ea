package eval

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"sqltoai/engine/value"
)

// FloatDigits is how many decimal digits a float64 always keeps.
const FloatDigits = 15

const (
	unitLimit = 1e15 // 10^FloatDigits
	wideMark  = "\xffdec"
	wideBytes = 33 // enough for 38 digits on each side of the point
	wideScale = 38
)

func scaleOf(t value.Type) int {
	_, fraction := t.Digits()
	return fraction
}

func isWide(d Datum) bool {
	return d.Kind == BlobKind && len(d.S) == len(wideMark)+wideBytes && strings.HasPrefix(d.S, wideMark)
}

func wideZero() *big.Int { return new(big.Int).Lsh(big.NewInt(1), wideBytes*8-1) }

// wideOf returns a decimal as a blob. Such blobs sort as their numbers do.
func wideOf(x decimal.Decimal) Datum {
	n := x.Shift(wideScale).BigInt()
	if n.BitLen() >= wideBytes*8-1 { // only a stored float can be so large
		n.Mul(big.NewInt(int64(n.Sign())), new(big.Int).Rsh(wideZero(), 1))
	}
	return Blob(wideMark + string(n.Add(n, wideZero()).FillBytes(make([]byte, wideBytes))))
}

// units returns a number times 10^scale, when that is small and beyond doubt. It is the quick way of all arithmetic.
func units(d Datum, scale int) (int64, bool) {
	scaled := (d.F + float64(d.N)) * math.Pow10(scale)
	rounded := math.Round(scaled)
	return int64(rounded), d.Kind <= RealKind && math.Abs(rounded) < unitLimit && math.Abs(scaled-rounded) < 0.25
}

func ofUnits(n int64, scale int) Datum {
	if scale == 0 {
		return Int(n)
	}
	return Real(float64(n) / math.Pow10(scale))
}

// decimalOf returns a number rounded to a scale.
func decimalOf(d Datum, scale int) decimal.Decimal {
	if n, ok := units(d, scale); ok {
		return decimal.New(n, int32(-scale))
	}
	switch {
	case d.Kind == RealKind:
		return decimal.NewFromFloat(d.F).Round(int32(scale))
	case isWide(d):
		n := new(big.Int).SetBytes([]byte(d.S[len(wideMark):]))
		return decimal.NewFromBigInt(n.Sub(n, wideZero()), -wideScale).Round(int32(scale))
	}
	return decimal.NewFromInt(d.N)
}

// ofDecimal returns the one datum that stands for a number, so that equal numbers are equal to SQLite.
func ofDecimal(x decimal.Decimal) Datum {
	spelled := x.String()
	if n, err := strconv.ParseInt(spelled, 10, 64); err == nil {
		return Int(n)
	}
	if f, _ := strconv.ParseFloat(spelled, 64); strconv.FormatFloat(f, 'f', -1, 64) == spelled {
		return Real(f)
	}
	return wideOf(x)
}

// fitDecimal rounds a number to a type's scale.
func fitDecimal(x decimal.Decimal, t value.Type) (Datum, error) {
	whole, fraction := t.Digits()
	if x = x.Round(int32(fraction)); x.Abs().Cmp(decimal.New(1, int32(whole))) >= 0 {
		return Datum{}, overflow(t)
	}
	return ofDecimal(x), nil
}

func spellDecimal(d Datum, scale int) string {
	if n, ok := units(d, scale); ok && scale <= FloatDigits {
		return spellUnits(n, scale)
	}
	return decimalOf(d, scale).StringFixed(int32(scale))
}

// spellUnits writes n with a point before its last scale digits.
func spellUnits(n int64, scale int) string {
	var text [24]byte
	at := len(text)
	for rest, place := max(n, -n), 0; rest > 0 || place <= scale; rest, place = rest/10, place+1 {
		if place == scale && scale > 0 {
			at--
			text[at] = '.'
		}
		at--
		text[at] = '0' + byte(rest%10)
	}
	if n < 0 {
		at--
		text[at] = '-'
	}
	return string(text[at:])
}

func (c *Call) ofFloat(f float64) Datum {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return c.fail(errorf("An invalid floating point operation occurred. Filter out the values for which it is not defined."))
	}
	return Real(f)
}

func (c *Call) ofDecimal(x decimal.Decimal) Datum { return c.check(fitDecimal(x, c.Result)) }

func (c *Call) divideByZero() Datum {
	return c.fail(errorf("Divide by zero error encountered. Write the divisor as NULLIF(divisor, 0)."))
}

// arithmetic returns + - * / or %, computed in the result's type.
func arithmetic(op byte) Builtin {
	return Builtin{Least: 2, Most: 2, Run: func(c *Call) Datum {
		a, b := c.Args[0], c.Args[1]
		switch t := c.Result; {
		case IsExact(t):
			return c.decimalArithmetic(op)
		case IsTemporal(t):
			return c.dateArithmetic(op)
		case op == '+' && IsDynamic(t) && a.Kind == TextKind && b.Kind == TextKind:
			return Text(c.text(0) + c.text(1))
		case op == '+' && t.Family() == value.BinaryFamily:
			return Blob(c.as(0, anyBinary).S + c.as(1, anyBinary).S)
		case !isFloat(t) && a.Kind != RealKind && b.Kind != RealKind:
			return c.integerArithmetic(op, c.int(0), c.int(1))
		}
		return c.floatArithmetic(op, c.float(0), c.float(1))
	}}
}

// integerArithmetic has 64 bits for every integer type, since any integer column of SQLite's may hold that many.
func (c *Call) integerArithmetic(op byte, a, b int64) Datum {
	n, fits := int64(0), true
	switch op {
	case '+':
		n = a + b
		fits = n > a == (b > 0)
	case '-':
		n = a - b
		fits = n < a == (b > 0)
	case '*':
		n = a * b
		fits = a == 0 || n/a == b && (a != -1 || b != math.MinInt64)
	default:
		if b == 0 {
			return c.divideByZero()
		}
		if n = a % b; op == '/' {
			n, fits = a/b, a != math.MinInt64 || b != -1
		}
	}
	if !fits {
		return c.fail(overflow(AnyInteger))
	}
	return Int(n)
}

func (c *Call) floatArithmetic(op byte, a, b float64) Datum {
	switch {
	case op == '+':
		return c.ofFloat(a + b)
	case op == '-':
		return c.ofFloat(a - b)
	case op == '*':
		return c.ofFloat(a * b)
	case b == 0:
		return c.divideByZero()
	case op == '/':
		return c.ofFloat(a / b)
	}
	return c.ofFloat(math.Mod(a, b))
}

func (c *Call) decimalArithmetic(op byte) Datum {
	a, aScale := c.exact(0)
	b, bScale := c.exact(1)
	scale := scaleOf(c.Result)
	if d, ok := quickArithmetic(op, a, b, aScale, bScale, scale); ok {
		return d
	}
	x, y := decimalOf(a, aScale), decimalOf(b, bScale)
	switch {
	case op == '+':
		return c.ofDecimal(x.Add(y))
	case op == '-':
		return c.ofDecimal(x.Sub(y))
	case op == '*':
		return c.ofDecimal(x.Mul(y))
	case y.IsZero():
		return c.divideByZero()
	case op == '/':
		quotient, _ := x.QuoRem(y, int32(scale)) // SQL Server cuts a quotient off
		return c.ofDecimal(quotient)
	}
	return c.ofDecimal(x.Mod(y))
}

// quickArithmetic adds, subtracts or multiplies small decimals when nothing has to be rounded.
func quickArithmetic(op byte, a, b Datum, aScale, bScale, scale int) (Datum, bool) {
	x, xSmall := units(a, aScale)
	y, ySmall := units(b, bScale)
	common := max(aScale, bScale)
	left, right := float64(x)*math.Pow10(common-aScale), float64(y)*math.Pow10(common-bScale)
	var n float64
	switch op {
	case '+':
		n = left + right
	case '-':
		n = left - right
	case '*':
		n, common = float64(x)*float64(y), aScale+bScale
	default:
		return Datum{}, false
	}
	small := xSmall && ySmall && max(math.Abs(n), math.Abs(left), math.Abs(right)) < unitLimit
	return ofUnits(int64(n), common), small && common <= min(scale, FloatDigits)
}

// numeric returns a function of one number that keeps the number's kind of type.
func numeric(most int, onFloat func(c *Call, x float64) float64, onDecimal func(c *Call, x decimal.Decimal) decimal.Decimal) Builtin {
	return Builtin{Least: min(most, 2), Most: most, Run: func(c *Call) Datum {
		switch {
		case IsExact(c.Result):
			return c.ofDecimal(onDecimal(c, c.decimal()))
		case !isFloat(c.Result) && c.Args[0].Kind == IntKind:
			x := onDecimal(c, decimal.NewFromInt(c.int(0)))
			if !x.BigInt().IsInt64() {
				return c.fail(overflow(AnyInteger))
			}
			return Int(x.IntPart())
		}
		return c.ofFloat(onFloat(c, c.float(0)) + 0) // adding 0 drops the sign of a zero
	}}
}

func simpleNumeric(onFloat func(float64) float64, onDecimal func(decimal.Decimal) decimal.Decimal) Builtin {
	return numeric(1, func(_ *Call, x float64) float64 { return onFloat(x) },
		func(_ *Call, x decimal.Decimal) decimal.Decimal { return onDecimal(x) })
}

func roundDecimal(c *Call, x decimal.Decimal) decimal.Decimal {
	places := int32(min(max(c.int(1), -400), 400))
	if c.intOr(2, 0) != 0 {
		return x.RoundDown(places)
	}
	return x.Round(places)
}

func roundFloat(c *Call, x float64) float64 {
	return roundDecimal(c, decimal.NewFromFloatWithExponent(x, -400)).InexactFloat64()
}

func sign(x decimal.Decimal) decimal.Decimal { return decimal.NewFromInt(int64(x.Sign())) }

// floating returns a function that is computed on floats. An exact result type cuts or rounds what it gives.
func floating(least, most int, f func(c *Call) float64) Builtin {
	return Builtin{Least: least, Most: most, Run: func(c *Call) Datum {
		d := c.ofFloat(f(c))
		if IsDynamic(c.Result) {
			return d
		}
		return c.check(Convert(d, AnyFloat, c.Result, NoStyle))
	}}
}

func mathFunction(f func(float64) float64) Builtin {
	return floating(1, 1, func(c *Call) float64 { return f(c.float(0)) })
}

func logarithm(c *Call) float64 {
	if c.has(1) {
		return math.Log(c.float(0)) / math.Log(c.float(1))
	}
	return math.Log(c.float(0))
}

func bitwise(f func(a, b int64) int64) Builtin {
	return Builtin{Least: 2, Most: 2, Run: func(c *Call) Datum { return Int(f(c.int(0), c.int(1))) }}
}

func complement(c *Call) Datum {
	switch c.Result.Base {
	case value.Bit:
		return Bool(c.int(0) == 0)
	case value.TinyInt:
		return Int(^c.int(0) & math.MaxUint8)
	}
	return Int(^c.int(0))
}

func generateSeries(c *Call) Datum {
	if IsExact(c.Types[0]) {
		return c.fail(unsupported("GENERATE_SERIES of decimals"))
	}
	first, last := c.int(0), c.int(1)
	step := c.intOr(2, 1-2*Bool(first > last).N)
	if step == 0 {
		return c.fail(errorf("The step of GENERATE_SERIES cannot be 0."))
	}
	count := math.Floor((float64(last)-float64(first))/float64(step)) + 1
	if count > MaxBytes/8 {
		return c.fail(ErrTooLarge)
	}
	var table []byte
	for i := range int64(count) {
		table = Pack(table, Int(first+i*step))
	}
	return Blob(string(table))
}
