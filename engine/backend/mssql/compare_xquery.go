package mssql

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sqltoai/engine/tsql"
)

// xqueries returns the literals below a node that the server reads as XQuery.
func (s *side) xqueries(root tsql.Node) (found []*tsql.Literal) {
	add := func(method string, args ...tsql.Expr) {
		if len(args) > 0 && slices.Contains([]string{"value", "query", "exist", "nodes"}, method) {
			if literal, ok := args[0].(*tsql.Literal); ok && strings.HasSuffix(s.Text[:literal.End], "'") {
				found = append(found, literal)
			}
		}
	}
	tsql.Walk(root, func(node tsql.Node) bool {
		switch node := node.(type) {
		case *tsql.Call:
			if bound := s.query.Bound(); bound == nil || bound.Function(node) == nil {
				add(node.Name[len(node.Name)-1], node.Args...)
			}
		case *tsql.Member:
			add(node.Name, node.Args...)
		case *tsql.Nodes:
			add("nodes", node.Path)
		}
		return true
	})
	return found
}

// sqlVariable matches up to the end of the name in sql:variable("@name"), under any prefix.
var sqlVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:variable\s*\(\s*(?:"|'')@[^"']+`) })

func (s *side) renameVariablesInXQuery() {
	for _, literal := range s.xqueries(s.Script) {
		for _, match := range sqlVariable().FindAllStringIndex(s.Text[literal.Start:literal.End], -1) {
			s.replace(literal.Start+match[1], literal.Start+match[1], s.suffix)
		}
	}
}

// declareNamespacesInPlace moves the side's XMLNAMESPACES into each of its XQueries, since a statement can have
// only one such clause. FOR XML has no place for them, so a side with it keeps its clause.
func (s *side) declareNamespacesInPlace() {
	if s.namespaces == "" || s.writesXML() {
		return
	}
	escaped := strings.NewReplacer("&", "&amp;", `"`, "&quot;", "'", "''")
	prolog := "N'"
	for _, prefix := range s.Query.Prefixes {
		declared := "namespace " + escaped.Replace(prefix.Name) + " ="
		if prefix.Name == "" {
			declared = "default element namespace"
		}
		prolog += "declare " + declared + ` "` + escaped.Replace(prefix.URI) + `"; `
	}
	for _, literal := range s.xqueries(s.Query) {
		s.replace(literal.Start, literal.Start+strings.IndexByte(s.Text[literal.Start:], '\'')+1, prolog)
	}
	s.namespaces = ""
}

func (s *side) writesXML() (found bool) {
	tsql.Walk(s.Query, func(node tsql.Node) bool {
		clause, ok := node.(*tsql.For)
		found = found || ok && clause.Kind == "XML"
		return !found
	})
	return found
}

// usesXML reports whether namespaces could change what the side returns.
func (s *side) usesXML() bool { return s.writesXML() || len(s.xqueries(s.Query)) > 0 }
