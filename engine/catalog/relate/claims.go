package relate

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
)

// table is what inference knows of a table or view.
type table struct {
	*catalog.Object
	company  string
	entities [][]string      // see entityNames
	keys     []*key          // the main one first
	extends  *catalog.Object // the table that an ERP extension adds these columns to, or nil
	prefix   string          // that all its columns have, such as "c_"
}

// key is a set of columns that identifies a table's rows.
type key struct {
	table   *table
	columns []*catalog.Column
	names   []string
	guessed bool // the table declares no key
}

// rank orders the tables that answer to the same phrase.
type rank uint8

const (
	byPartOfKey     rank = iota + 1 // a column of its key has that name
	byKeyAlone                      // the key has that name, which has nothing to do with the table's
	byKeyBeginning                  // pub_id of pub_info
	byKeyShortening                 // pub_id of publishers
	byPartOfName                    // OrderId of OrderHeader
	byName                          // OrderId of Orders
)

// claim says that a phrase refers to one column of a key.
type claim struct {
	key    *key
	column int
	score  uint8 // the rank, and then whether the table generates the values
	tied   bool
}

func (c *claim) rank() rank { return rank(c.score / 2) }

// scope is a company and a schema in it; an empty schema stands for all.
type scope struct{ company, schema string }

// claims holds the best claim to one phrase in each scope.
type claims map[scope]claim

func (cs claims) add(c claim) {
	for _, s := range [...]scope{{c.key.table.company, ""}, {c.key.table.company, c.key.table.Schema}} {
		switch best := cs[s]; {
		case c.score > best.score:
			cs[s] = c
		case c.score == best.score && c.key.table != best.key.table:
			best.tied = true
			cs[s] = best
		}
	}
}

// seenFrom returns the claim that wins for a table: in its own company or else among the shared tables, and in its
// own schema if the best are equal. A phrase that several tables claim alike refers to none of them.
func (cs claims) seenFrom(t *table) (claim, bool) {
	best, found := cs[scope{t.company, ""}]
	company := t.company
	if !found && company != "" {
		company = ""
		best, found = cs[scope{}]
	}
	if best.tied {
		if near := cs[scope{company, t.Schema}]; near.score == best.score {
			best = near
		}
	}
	return best, found && !best.tied
}

func newTable(c *catalog.Catalog, object *catalog.Object) *table {
	company, base := c.Company(object.Name)
	t := &table{Object: object, company: company, entities: entityNames(base), prefix: sharedPrefix(object.Columns)}
	if first, second, ok := strings.Cut(base, "_"); ok && company != "" && min(len(first), len(second)) > 2 && !strings.Contains(base, " ") {
		t.entities = append(t.entities, expanded(first), expanded(second)) // NAV's spelling of Country/Region
	}
	if object.Kind != catalog.Table || len(t.entities) == 0 {
		return t
	}
	if main := c.InCompany(company, base); main != nil && main != object && main.Schema == object.Schema {
		t.extends = main
	}
	for i := range object.Indexes {
		if index := &object.Indexes[i]; index.IsKey() {
			t.addKey(index.Columns(), index.Primary)
		}
	}
	if object.PrimaryKey() == nil {
		t.guessKey()
	}
	return t
}

func (t *table) addKey(names []string, main bool) *key {
	k := &key{table: t, names: names}
	for _, name := range names {
		k.columns = append(k.columns, t.Column(name))
	}
	switch {
	case slices.Contains(k.columns, nil): // an index on an expression
	case main:
		t.keys = slices.Insert(t.keys, 0, k)
	default:
		t.keys = append(t.keys, k)
	}
	return k
}

// guessKey takes an identity column, or a first column that is called Id or after the table, as the key.
func (t *table) guessKey() {
	for i := range t.Columns {
		column := &t.Columns[i]
		if column.Identity || i == 0 && len(t.keys) == 0 && mayBeKey(column.Type) && t.isOwnName(t.nameOf(column)) {
			t.addKey([]string{column.Name}, len(t.keys) == 0).guessed = !column.Identity
		}
	}
}

func (t *table) isOwnName(n name) bool {
	return n.marker != "" && n.marker != "name" && (len(n.subject) == 0 || t.rankOf(n.subject) >= byKeyShortening)
}

func sharedPrefix(columns []catalog.Column) string {
	if len(columns) < 3 {
		return ""
	}
	prefix := columns[0].Name[:strings.IndexByte(columns[0].Name, '_')+1]
	if len(prefix) > 4 || slices.ContainsFunc(columns, func(c catalog.Column) bool { return !strings.HasPrefix(c.Name, prefix) }) {
		return ""
	}
	return prefix
}

func (t *table) nameOf(column *catalog.Column) name { return parseName(column.Name[len(t.prefix):]) }

// rankOf says how well the subject of one of the table's key columns names the table.
func (t *table) rankOf(subject []string) rank {
	best, joined := byKeyAlone, subjectOf(subject)
	for i, entity := range t.entities {
		switch {
		case subjectOf(entity) == joined && i == 0:
			return byName
		case subjectOf(entity) == joined:
			best = max(best, byPartOfName)
		case shortens(subject, entity):
			best = max(best, byKeyShortening)
		case len(subject) < len(entity) && shortens(subject, entity[:len(subject)]):
			best = max(best, byKeyBeginning)
		}
	}
	return best
}

// directory finds the table that a phrase refers to.
type directory struct {
	phrases   map[phrase]claims
	skeletons map[string]claims
}

func add[K comparable](all map[K]claims, under K, k *key, column int, r rank) {
	c := claim{key: k, column: column, score: uint8(r) * 2}
	if k.columns[column].Identity {
		c.score++
	}
	if all[under] == nil {
		all[under] = claims{}
	}
	all[under].add(c)
}

func (d *directory) addTable(t *table) {
	if t.extends != nil {
		return
	}
	for i, k := range t.keys {
		column := k.ownColumn()
		n := t.nameOf(k.columns[column])
		if !mayBeKey(k.columns[column].Type) {
			continue
		}
		subject, r := subjectOf(n.subject), t.rankOf(n.subject)
		// Any column may be unique, so a further key counts only if it is named like one.
		if i > 0 && (n.marker == "" || n.marker == "name" || len(n.subject) > 0 && r < byKeyShortening) {
			continue
		}
		if !isVague(subject) && (len(k.columns) == 1 || r >= byKeyShortening || i == 0 && n.marker != "name") {
			if len(k.columns) > 1 && r < byKeyShortening {
				r = byPartOfKey
			}
			add(d.phrases, phrase{subject, n.marker}, k, column, r)
		}
		if len(k.columns) == 1 || len(n.subject) == 0 || r >= byKeyShortening {
			d.addEntity(k, column, n.marker, i == 0)
		}
	}
}

func (d *directory) addEntity(k *key, column int, marker string, main bool) {
	for i, entity := range k.table.entities {
		r := byName
		if i > 0 {
			r = byPartOfName
		}
		add(d.phrases, phrase{subjectOf(entity), marker}, k, column, r)
		if main {
			add(d.phrases, phrase{subjectOf(entity), anyMarker}, k, column, r)
			add(d.skeletons, skeletonOf(entity), k, column, r)
		}
	}
	// Beside an Item No_, the Code of Item Variant is called Variant Code.
	entity, first := k.table.entities[0], k.table.nameOf(k.columns[0]).subject
	if column > 0 && len(first) > 0 && len(first) < len(entity) && slices.Equal(first, entity[:len(first)]) {
		add(d.phrases, phrase{subjectOf(entity[len(first):]), marker}, k, column, byKeyBeginning)
	}
}

// ownColumn returns the column of a key that is the table's own, where the others say whose rows they are: the
// last that is called just Code or No, or after the table, or else the last.
func (k *key) ownColumn() int {
	for i, column := range slices.Backward(k.columns) {
		if n := k.table.nameOf(column); len(n.subject) == 0 || k.table.rankOf(n.subject) >= byPartOfName {
			return i
		}
	}
	return len(k.columns) - 1
}
