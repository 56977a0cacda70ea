package mssql

import (
	"encoding/binary"
	"math"
	"strconv"
)

// The kinds of shape that wellKnownText spells, numbered as in [MS-SSCLRT].
const (
	shapePoint = iota + 1
	shapeLineString
	shapePolygon
	shapeMultiPoint
	shapeMultiLineString
	shapeMultiPolygon
	shapeCollection
	shapeCircularString
)

var shapeNames = [...]string{"", "POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION", "CIRCULARSTRING"}

// The bits of a spatial value's properties.
const (
	withZ = 1 << iota
	withM
	_
	singlePoint
	singleSegment
)

// The sizes, in bytes, of a spatial value's parts.
const (
	spatialHeaderBytes = 6  // SRID, version, properties
	ordinateBytes      = 8  // a float
	pointBytes         = 16 // two of them
	figureBytes        = 5  // attribute, first point
	shapeBytes         = 9  // parent, first figure, kind
)

// maxShapeDepth is SQL Server's own limit for nested collections.
const maxShapeDepth = 128

// spatial spells a geometry or geography. Shapes, figures and points are each stored in the order of the text,
// so it takes them from the front.
type spatial struct {
	geography             bool
	points, z, m          []byte
	figures, shapes       []byte
	nextShape, nextFigure int
	nextPoint             int
	text                  []byte
	malformed             bool
}

// wellKnownText spells a spatial value as its ToString does, after "SRID=n;" if that is not the type's default.
// It fails for compound curves, curve polygons and the full globe.
func wellKnownText(data []byte, geography bool) (string, bool) {
	if len(data) < spatialHeaderBytes || data[4] != 1 && data[4] != 2 {
		return "", false
	}
	s := &spatial{geography: geography}
	const wgs84 = 4326
	if srid := int32At(data, 0); geography && srid != wgs84 || !geography && srid != 0 {
		s.text = []byte("SRID=" + strconv.Itoa(srid) + ";")
	}
	if s.split(data[5], data[spatialHeaderBytes:]); s.malformed || len(s.shapes) == 0 {
		return "", false
	}
	s.shape(true, 0)
	return string(s.text), !s.malformed && s.nextShape == len(s.shapes)/shapeBytes && s.nextPoint == len(s.points)/pointBytes
}

func int32At(data []byte, at int) int { return int(int32(binary.LittleEndian.Uint32(data[at:]))) }

// split cuts the data after the header into its lists.
func (s *spatial) split(properties byte, data []byte) {
	take := func(size int) (taken []byte) {
		if s.malformed = s.malformed || size < 0 || size > len(data); !s.malformed {
			taken, data = data[:size], data[size:]
		}
		return taken
	}
	list := func(itemBytes int) []byte {
		if count := take(4); count != nil {
			return take(int32At(count, 0) * itemBytes)
		}
		return nil
	}
	var short byte // a lone point or line has no lists of figures and shapes
	switch {
	case properties&singlePoint != 0:
		short, s.points = shapePoint, take(pointBytes)
	case properties&singleSegment != 0:
		short, s.points = shapeLineString, take(2*pointBytes)
	default:
		s.points = list(pointBytes)
	}
	if properties&withZ != 0 {
		s.z = take(len(s.points) / 2)
	}
	if properties&withM != 0 {
		s.m = take(len(s.points) / 2)
	}
	if short != 0 {
		s.figures, s.shapes = make([]byte, figureBytes), append(make([]byte, shapeBytes-1), short)
		return
	}
	s.figures = list(figureBytes)
	s.shapes = list(shapeBytes)
}

func (s *spatial) shape(named bool, depth int) {
	own, count := s.nextShape, len(s.shapes)/shapeBytes
	s.nextShape++
	kind := int(s.shapes[own*shapeBytes+shapeBytes-1])
	if kind == 0 || kind >= len(shapeNames) || depth > maxShapeDepth {
		s.malformed = true
		return
	}
	if named {
		s.text = append(append(s.text, shapeNames[kind]...), ' ')
	}
	hasFigure := func() bool { return int32At(s.shapes, own*shapeBytes+4) >= 0 }
	switch kind {
	case shapePoint, shapeLineString, shapeCircularString:
		if hasFigure() {
			s.figure()
		} else {
			s.text = append(s.text, "EMPTY"...)
		}
	case shapePolygon:
		end := 0
		if hasFigure() {
			end = s.figuresEnd()
		}
		s.list(func() bool { return s.nextFigure < end }, s.figure)
	default:
		s.list(func() bool { return s.nextShape < count && int32At(s.shapes, s.nextShape*shapeBytes) == own },
			func() { s.shape(kind == shapeCollection, depth+1) })
	}
}

// figuresEnd returns the first figure of the next shape that has one.
func (s *spatial) figuresEnd() int {
	for at := s.nextShape * shapeBytes; at < len(s.shapes); at += shapeBytes {
		if first := int32At(s.shapes, at+4); first >= 0 {
			return first
		}
	}
	return len(s.figures) / figureBytes
}

func (s *spatial) figure() {
	s.nextFigure++
	end, points := len(s.points)/pointBytes, len(s.points)/pointBytes
	if at := s.nextFigure * figureBytes; at < len(s.figures) {
		end = int32At(s.figures, at+1)
	}
	s.malformed = s.malformed || s.nextFigure*figureBytes > len(s.figures) || end > points
	s.list(func() bool { return s.nextPoint < end }, s.point)
}

// list spells items in parentheses for as long as there are more.
func (s *spatial) list(more func() bool, item func()) {
	opening, closing := "(", "EMPTY"
	for !s.malformed && more() {
		s.text, opening, closing = append(s.text, opening...), ", ", ")"
		item()
	}
	s.text = append(s.text, closing...)
}

func (s *spatial) point() {
	ordinate := func(list []byte, i int) float64 {
		if list == nil {
			return math.NaN()
		}
		return math.Float64frombits(binary.LittleEndian.Uint64(list[i*ordinateBytes:]))
	}
	i := s.nextPoint
	s.nextPoint++
	ordinates := []float64{ordinate(s.points, 2*i), ordinate(s.points, 2*i+1), ordinate(s.z, i), ordinate(s.m, i)}
	if s.geography { // stored as latitude and longitude, and written the other way round
		ordinates[0], ordinates[1] = ordinates[1], ordinates[0]
	}
	for len(ordinates) > 2 && math.IsNaN(ordinates[len(ordinates)-1]) {
		ordinates = ordinates[:len(ordinates)-1]
	}
	for i, x := range ordinates {
		if i > 0 {
			s.text = append(s.text, ' ')
		}
		if math.IsNaN(x) {
			s.text = append(s.text, "NULL"...)
		} else {
			s.text = strconv.AppendFloat(s.text, x, 'f', -1, 64)
		}
	}
}
