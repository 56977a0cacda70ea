// Package usage tells which objects use which, and how views and routines join their tables.
package usage

import (
	"cmp"
	"slices"
	"strings"

	"sqltoai/engine/catalog"
	"sqltoai/engine/tsql"
)

// Use says that User names Target.
type Use struct {
	User    *catalog.Object
	Trigger string // set when it is a trigger of User that names it
	Target  catalog.Reference
	Object  *catalog.Object // what Target is; nil when it is elsewhere, or gone
}

// Usage holds the uses in one catalog.
type Usage struct{ uses, users map[*catalog.Object][]Use }

// Uses returns what an object and its triggers name.
func (u *Usage) Uses(object *catalog.Object) []Use { return u.uses[object] }

// Users returns what names an object.
func (u *Usage) Users(object *catalog.Object) []Use { return u.users[object] }

type usageKey struct{}

// Of returns the uses as the server tracks them or, where it does not, as the definitions' text shows them.
func Of(c *catalog.Catalog, database string) *Usage {
	return catalog.Derived(c, usageKey{}, func(c *catalog.Catalog) *Usage { return Reader{c, database}.usage() })
}

// Reader reads the definitions in a catalog. A name with another database's in it is not in that catalog.
type Reader struct {
	Catalog  *catalog.Catalog
	Database string
}

func (r Reader) usage() *Usage {
	u := &Usage{map[*catalog.Object][]Use{}, map[*catalog.Object][]Use{}}
	for _, object := range r.Catalog.Objects {
		targets := object.Uses
		if len(targets) == 0 {
			targets = r.namedBy(object)
		}
		r.add(u, object, "", targets)
		for _, trigger := range object.Triggers {
			if targets = trigger.Uses; len(targets) == 0 {
				targets = r.scan(object, trigger.Definition).names
			}
			r.add(u, object, trigger.Name, targets)
		}
	}
	return u
}

func (r Reader) namedBy(object *catalog.Object) (names []catalog.Reference) {
	if object.Kind == catalog.Synonym {
		if name, err := tsql.ParseName(object.Definition); err == nil {
			return []catalog.Reference{reference(name)}
		}
	}
	if object.Kind != catalog.Table {
		return r.scan(object, object.Definition).names
	}
	called := func(expression string) { // a user's function is called with its schema
		if strings.Contains(expression, ".") {
			names = append(names, r.scan(object, expression).names...)
		}
	}
	for i := range object.Columns {
		called(cmp.Or(object.Columns[i].Expression, object.Columns[i].Default))
	}
	for _, check := range object.Checks {
		called(check.Expression)
	}
	return names
}

func reference(name tsql.Name) catalog.Reference {
	return catalog.Reference{Server: name.Server, Database: name.Database, Schema: name.Schema, Name: name.Object}
}

func (r Reader) add(u *Usage, user *catalog.Object, trigger string, targets []catalog.Reference) {
	var uses []Use
	for _, target := range targets {
		use := Use{User: user, Trigger: trigger, Target: target, Object: r.find(user, target)}
		if use.Object != nil {
			use.Target = catalog.Reference{Schema: use.Object.Schema, Name: use.Object.Name}
		}
		// The server also lists aliases and a trigger's inserted and deleted, as bare names.
		if use.Object != user && (use.Object != nil || target.Schema != "" || target.Database != "") {
			uses = append(uses, use)
		}
	}
	slices.SortFunc(uses, func(a, b Use) int { return catalog.CompareNames(a.Target.String(), b.Target.String()) })
	for _, use := range slices.Compact(uses) {
		u.uses[user] = append(u.uses[user], use)
		if use.Object != nil {
			u.users[use.Object] = append(u.users[use.Object], use)
		}
	}
}

// find resolves a name as the server does inside an object: in that object's schema first.
func (r Reader) find(user *catalog.Object, name catalog.Reference) *catalog.Object {
	if name.Server != "" || name.Database != "" && !strings.EqualFold(name.Database, r.Database) {
		return nil
	}
	return cmp.Or(r.Catalog.Find(cmp.Or(name.Schema, user.Schema), name.Name), r.Catalog.Find(name.Schema, name.Name))
}
