package tsql

// graphPattern reads what stands in MATCH (...) and returns it as written. It names only aliases of the FROM clause.
func (p *parser) graphPattern() string {
	start := p.tok.Start
	for more := true; more; more = p.accept("AND") {
		switch {
		case p.at("("):
			enclosed(p, (*parser).graphPattern)
		case p.at("SHORTEST_PATH", "("):
			p.next()
			p.open()
			p.shortestPath()
			p.close()
		default:
			if p.graphNode(); p.accept("=") {
				p.graphNode()
			} else {
				p.graphSteps()
			}
		}
	}
	return p.text[start:p.from(start).End]
}

// shortestPath reads "node (steps) count" or "(steps) count node".
func (p *parser) shortestPath() {
	nodeFirst := !p.at("(")
	if nodeFirst {
		p.graphNode()
	}
	p.open()
	if nodeFirst {
		p.graphSteps()
	} else {
		for more := true; more; more = !p.at(")") {
			p.graphNode()
			p.graphEdge()
		}
	}
	p.close()
	if p.expectAny("+", "{") == "{" {
		p.integer()
		p.expect(",")
		p.integer()
		p.expect("}")
	}
	if !nodeFirst {
		p.graphNode()
	}
}

func (p *parser) graphSteps() {
	for more := true; more; more = p.at("-") || p.at("<") {
		p.graphEdge()
		p.graphNode()
	}
}

// graphEdge reads "-(edge)->" or "<-(edge)-".
func (p *parser) graphEdge() {
	backward := p.accept("<")
	p.expect("-")
	enclosed(p, (*parser).identifier)
	if p.expect("-"); !backward {
		p.expect(">")
	}
}

func (p *parser) graphNode() {
	if p.at("LAST_NODE", "(") {
		p.next()
		enclosed(p, (*parser).identifier)
	} else {
		p.identifier()
	}
}
