// Package relate finds how tables join: by foreign keys, by the owner's word, and by inference where neither says.
package relate

import (
	"slices"

	"sqltoai/engine/catalog"
)

// Confidence says how sure a join is. Only a declared one is High.
type Confidence uint8

// The confidences.
const (
	Low Confidence = iota
	Medium
	High
)

func (c Confidence) String() string { return [...]string{"low", "medium", "high"}[c] }

// Basis is what a join rests on.
type Basis uint8

// The bases.
const (
	ForeignKey Basis = iota
	DisabledForeignKey
	Configured
	Definition   // a view, routine or trigger joins this way, on a key
	LooseJoin    // the same, on columns that are no key
	TableName    // the column is named after the table
	KeyName      // the column has the name of the table's key
	Abbreviation // the column's name shortens the table's
	HeaderLine   // the lines of a document begin their key with their header's
	Hierarchy    // the column names a parent or superior
	Typed        // the column refers to one of several tables, as a Type column beside it says
	Person       // the column names someone in a role
)

// Join says that Columns of From refer to TargetColumns of To, pair by pair.
type Join struct {
	From, To               *catalog.Object
	Columns, TargetColumns []string
	Evidence               string // the name of the foreign key, or of the object whose text has the join
	Basis                  Basis
	Confidence             Confidence
}

// Inferred reports whether the join is a guess.
func (j *Join) Inferred() bool { return j.Basis > Configured }

// Reason says in a few words why the join is thought to hold.
func (j *Join) Reason() string {
	switch j.Basis {
	case ForeignKey:
		return "foreign key"
	case DisabledForeignKey:
		return "disabled foreign key"
	case Configured:
		return "declared by the owner"
	case Definition:
		return "joined so in " + j.Evidence
	case LooseJoin:
		return "joined so in " + j.Evidence + ", on no key"
	case TableName:
		return "named after the table, and fits its key"
	case KeyName:
		return "has the name and type of the table's key"
	case Abbreviation:
		return "abbreviates the table's name, and fits its key"
	case HeaderLine:
		return "the line's key begins with the header's"
	case Typed:
		return "holds only where Type means an item: filter on Type"
	case Hierarchy:
		return "names a parent, and fits the table's own key"
	}
	return "names a person's role, and fits the key"
}

// Graph holds the joins of one catalog. It is safe for concurrent use.
type Graph struct {
	joins []Join
	nodes map[*catalog.Object]int32
	// The links of node n are links[firstLink[n]:firstLink[n+1]], those to what it refers to first.
	links     []link
	firstLink []int32
	referrers []int32 // how many joins refer to each node
}

// link is a join as seen from one of its ends.
type link struct {
	join, other int32
	up          bool // from the table that refers to the one referred to
	// These repeat what the join says, so that a search stays within the links.
	inferred, oneToOne, fromView bool
	price                        float32
}

// Declared returns the graph of the foreign keys and of the joins that the owner configured.
func Declared(c *catalog.Catalog, configured []Join) *Graph {
	return newGraph(c, declaredJoins(c, configured))
}

// WithInferred returns the graph of the declared joins and of those inferred for the other columns.
func WithInferred(c *catalog.Catalog, database string, configured []Join) *Graph {
	return newGraph(c, infer(c, database, declaredJoins(c, configured)))
}

func declaredJoins(c *catalog.Catalog, configured []Join) []Join {
	var joins []Join
	for _, object := range c.Objects {
		for _, key := range object.ForeignKeys {
			target := c.Find(key.Target.Schema, key.Target.Name)
			if target == nil || len(key.Columns) != len(key.TargetColumns) {
				continue
			}
			join := Join{object, target, key.Columns, key.TargetColumns, key.Name, ForeignKey, High}
			if key.Disabled {
				join.Basis = DisabledForeignKey
			}
			joins = append(joins, join)
		}
	}
	for _, join := range configured {
		if join.Basis, join.Confidence = Configured, High; !slices.ContainsFunc(joins, join.same) {
			joins = append(joins, join)
		}
	}
	return joins
}

// same reports whether two joins compare the same pairs of columns, in either direction.
func (j *Join) same(other Join) bool {
	if j.From != other.From || j.To != other.To {
		other.From, other.To, other.Columns, other.TargetColumns = other.To, other.From, other.TargetColumns, other.Columns
	}
	if j.From != other.From || j.To != other.To || len(j.Columns) != len(other.Columns) {
		return false
	}
	for i, column := range j.Columns {
		if at := slices.Index(other.Columns, column); at < 0 || other.TargetColumns[at] != j.TargetColumns[i] {
			return false
		}
	}
	return true
}

func newGraph(c *catalog.Catalog, joins []Join) *Graph {
	count := len(c.Objects)
	g := &Graph{
		joins: joins, nodes: make(map[*catalog.Object]int32, count), links: make([]link, 2*len(joins)),
		firstLink: make([]int32, count+1), referrers: make([]int32, count),
	}
	for i, object := range c.Objects {
		g.nodes[object] = int32(i)
	}
	for i := range joins {
		g.firstLink[g.nodes[joins[i].From]]++
		g.firstLink[g.nodes[joins[i].To]]++
		g.referrers[g.nodes[joins[i].To]]++
	}
	for n := range count {
		g.firstLink[n+1] += g.firstLink[n]
	}
	for _, up := range []bool{false, true} { // filled from the back
		for i := len(joins) - 1; i >= 0; i-- {
			near, far := g.nodes[joins[i].To], g.nodes[joins[i].From]
			if up {
				near, far = far, near
			}
			g.firstLink[near]--
			g.links[g.firstLink[near]] = newLink(&joins[i], int32(i), far, up)
		}
	}
	return g
}

func newLink(join *Join, index, other int32, up bool) link {
	price := [...]float32{Low: 1.4, Medium: 1.1, High: 1}[join.Confidence]
	if !up && join.From.RowCount == 0 {
		price += 0.3
	}
	return link{index, other, up, join.Inferred(), join.oneToOne(), join.From.Kind != catalog.Table, price}
}

func (g *Graph) linksOf(node int32) []link { return g.links[g.firstLink[node]:g.firstLink[node+1]] }

// Joins returns every join. The slice must not be modified.
func (g *Graph) Joins() []Join { return g.joins }
