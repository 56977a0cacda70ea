package scan

import (
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/catalog/words"
	"sqltoai/engine/privacy/rules"
)

// A purpose is what a text column's name says that it holds.
type purpose int

const (
	unknown purpose = iota
	flag
	country
	account
	product
	label
	document
)

// subject is what a table's name and columns say that it is about.
type subject struct {
	words rules.Words // without the company
	// people says that rows are about people, and private that they are about staff, patients or the like.
	people, private bool
	addresses       bool
}

func subjectOf(table *catalog.Object, company, base string) subject {
	v, s := known(), subject{words: wordsOf(base)}
	prefix := rules.WordsOf(company) // one word may be a module's name, as in Payroll$Entry
	s.private = v.private.In(s.words) || len(prefix) == 1 && v.private.In(prefix)
	s.people = s.private || v.people.In(s.words)
	for i := range table.Columns {
		name := rules.WordsOf(table.Columns[i].Name)
		joined := strings.Join(name, "")
		s.addresses = s.addresses || v.places.In(name)
		s.people = s.people || slices.Contains([]string{"firstname", "lastname", "surname", "vorname", "nachname", "prenom", "apellido"}, joined)
	}
	return s
}

// wordsOf also splits words that are written together, as in ORDERSTATUS, where it knows all the pieces.
func wordsOf(name string) (split rules.Words) {
	for _, word := range rules.WordsOf(name) {
		if pieces := knownPieces(word, maxPieces); pieces != nil {
			split = append(split, pieces...)
		} else {
			split = append(split, word)
		}
	}
	return split
}

const maxPieces, shortestPiece = 4, 3

func knownPieces(word string, most int) rules.Words {
	v := known()
	for end := len(word); end > 0 && most > 0; end-- {
		piece := rules.Words{word[:end]}
		if !v.keys.Has(piece[0]) && (end < shortestPiece || !all(piece, v.things, v.flags, v.labels, v.listings)) {
			continue
		}
		if end == len(word) {
			return piece
		}
		if rest := knownPieces(word[end:], most-1); rest != nil {
			return append(piece, rest...)
		}
	}
	return nil
}

// isListing reports whether the table lists things, such as ProductCategory or Payment Terms.
func (s subject) isListing() bool {
	v, last := known(), len(s.words)-1
	if last < 0 || s.addresses || !v.listings.Has(s.words[last]) {
		return false
	}
	// The items of an order or the like are its lines, whose text people type.
	lines := last > 0 && strings.HasPrefix(s.words[last], "item")
	return !lines && all(s.words[:last], v.things, v.flags, v.listings)
}

func all(name rules.Words, lists ...*rules.Terms) bool {
	return !slices.ContainsFunc(name, func(word string) bool {
		return !slices.ContainsFunc(lists, func(list *rules.Terms) bool { return list.Has(word) })
	})
}

// spells reports whether a name is one of the terms, with nothing but things before it and keys after it.
func spells(name rules.Words, terms *rules.Terms) bool {
	v := known()
	for start := range name {
		for end := start + 1; end <= len(name); end++ {
			if terms.Has(strings.Join(name[start:end], "")) && all(name[:start], v.things) && all(name[end:], v.keys) {
				return true
			}
		}
	}
	return false
}

// purposeOf judges a text column by its name and its table's.
func (s subject) purposeOf(column *catalog.Column) purpose {
	v, name := known(), wordsOf(column.Name)
	if s.private && !spells(name, v.neutral) || len(name) == 0 {
		return unknown
	}
	own := s.withoutTableName(name)
	switch {
	case s.isListing() && (len(own) == 0 || all(own, v.keys) || len(own) == 1 && v.labels.Has(own[0])):
		return label
	case spells(name, v.countries):
		return country
	case spells(name, v.accounts) && s.mayHoldLedgerCodes(name), all(name, v.keys) && v.ledgers.End(s.words) == len(s.words) && len(s.words) > 0:
		return account
	case spells(name, v.products):
		return product
	case spells(name, v.documents) && !s.people, all(name, v.keys) && len(s.words) > 0 && v.papers.Has(s.words[len(s.words)-1]):
		return document
	case s.isFlag(name):
		return flag
	}
	return unknown
}

// speaksForItself reports whether a name would mean the same in any table, as Currency Code does and Status does not.
func speaksForItself(column string) bool {
	v, name := known(), wordsOf(column)
	telling := slices.DeleteFunc(slices.Clone(name), func(word string) bool { return v.keys.Has(word) || v.labels.Has(word) })
	return len(telling) > 1 || spells(name, v.neutral) || spells(name, v.documents) || spells(name, v.products) || spells(name, v.accounts)
}

// withoutTableName returns "name" for CategoryName in Categories.
func (s subject) withoutTableName(name rules.Words) rules.Words {
	noun := slices.IndexFunc(name, func(word string) bool {
		return len(s.words) > 0 && words.Stem(word) == words.Stem(s.words[len(s.words)-1])
	})
	if noun >= 0 && all(name[:noun], known().things) {
		return name[noun+1:]
	}
	return name
}

// mayHoldLedgerCodes is false for the AccountCode of a customer or a bank, which is theirs and not the ledger's.
func (s subject) mayHoldLedgerCodes(name rules.Words) bool {
	return !strings.HasSuffix(strings.Join(name, ""), "accountcode") || len(name) == 2 && !s.people && !s.addresses && !slices.Contains(s.words, "bank")
}

func (s subject) isFlag(name rules.Words) bool {
	v := known()
	if s.addresses && slices.ContainsFunc(name, func(word string) bool { return word == "state" || word == "estado" || word == "unit" }) &&
		!slices.Contains(name, "measure") {
		return false // a part of the address
	}
	for len(name) > 1 && v.keys.Has(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	// French and Spanish put the noun first.
	headed := v.flags.Has(name[len(name)-1]) || slices.Contains(strings.Fields("type statut etat code tipo estado codigo"), name[0]) && v.flags.In(name)
	return headed && all(name, v.flags, v.things, v.keys)
}

// personalName reports whether the name of a number or date suggests something personal that the defaults let show.
func (s subject) personalName(column *catalog.Column) bool {
	v, name := known(), wordsOf(column.Name)
	return v.intimate.In(name) || (s.people || s.addresses) && v.telling.In(name) && !slices.Contains(name, "days")
}
