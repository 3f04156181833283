package csource

import "slices"

// unit is what a source file declares and calls.
type unit struct {
	globals map[string]*symbol
	// exported lists the initialised globals that other files can see, in order.
	exported []*symbol
	// structs holds the body of each struct that the file defines itself.
	structs map[string]span
	// calls are listed by the name of the function called.
	calls map[string][]call
	// mentioned holds the names that are used other than by a call.
	mentioned map[string]bool
	// budget is the work left. It grows with the file, which keeps the time linear on any input.
	budget int
}

// symbol is a variable, a parameter or an enumerator.
type symbol struct {
	// values holds the initialiser and everything assigned later.
	values []span
	// members holds what is assigned to the members of a struct.
	members map[string][]span
	// typeName is the last word of the type, such as a struct's tag.
	typeName        string
	array, constant bool
	// An enumerator is its value, if it has one, plus offset.
	offset int64
	// A parameter has an owner and a position.
	owner    *function
	position int
}

type function struct {
	name   string
	static bool
}

type call struct {
	caller *function
	// arguments is the text between the parentheses.
	arguments span
}

// spend takes work from the budget, and reports whether the search may go on.
func (u *unit) spend(work int) bool {
	u.budget -= work
	return u.budget >= 0
}

func (u *unit) lookup(t token) *symbol {
	if t.local != nil {
		return t.local
	}
	return u.globals[t.text]
}

// scanner walks a file once, and ties each name to its declaration.
type scanner struct {
	*unit
	tokens span
	// function is the one being read; its body ends at token functionEnd.
	function    *function
	functionEnd int
	// head is the name of the last function declared, as a token index.
	head       int
	headStatic bool
	locals     map[string]*symbol
	// shadowed remembers, for each open block, what its declarations hide.
	shadowed [][]binding
	// declared holds the token indexes of declarators, which are not uses.
	declared map[int]bool
	// dataEnd is the end of the braced initialiser or enum being read: it holds no statements.
	dataEnd int
}

type binding struct {
	name   string
	symbol *symbol
}

func scan(tokens span) *unit {
	u := &unit{
		globals: map[string]*symbol{}, structs: map[string]span{}, calls: map[string][]call{},
		mentioned: map[string]bool{}, budget: 1<<18 + 32*len(tokens),
	}
	s := scanner{unit: u, tokens: tokens, head: -1, locals: map[string]*symbol{}, declared: map[int]bool{}}
	for i := 0; i < len(tokens) && u.budget >= 0; i++ {
		if s.startsStatement(i) {
			s.declaration(i)
		}
		switch t := tokens[i]; {
		case t.kind == identifier:
			s.identifier(i)
		case t.text == "{":
			s.openBlock(i)
		case t.text == "}":
			s.closeBlock(i)
		}
	}
	return u
}

func (s *scanner) startsStatement(i int) bool {
	switch s.tokens.at(i - 1).text {
	case "", ";", "{", "}":
		return i >= s.dataEnd
	case ":":
		label := s.tokens.at(i - 2).text
		return label == "public" || label == "private" || label == "protected"
	}
	return false
}

func (s *scanner) openBlock(i int) {
	s.shadowed = append(s.shadowed, nil)
	if s.function != nil || s.head < 0 || i < s.dataEnd {
		return
	}
	s.function = &function{s.tokens[s.head].text, s.headStatic}
	s.functionEnd = s.tokens.after(i) - 1
	for position, parameter := range s.tokens.inside(s.head + 1).items() {
		*s.declare(parameterName(parameter)) = symbol{owner: s.function, position: position}
	}
	s.head = -1
}

func (s *scanner) closeBlock(i int) {
	for _, hidden := range slices.Backward(s.shadowed[len(s.shadowed)-1]) {
		s.locals[hidden.name] = hidden.symbol
	}
	s.shadowed = s.shadowed[:len(s.shadowed)-1]
	if i == s.functionEnd {
		s.function = nil
	}
}

// declare returns a new local, or the one global of that name. Namespaces and classes share the
// file scope: a name that they give two values is simply unknown.
func (s *scanner) declare(name string) *symbol {
	if s.function == nil {
		return s.global(name)
	}
	block := &s.shadowed[len(s.shadowed)-1]
	*block = append(*block, binding{name, s.locals[name]})
	s.locals[name] = &symbol{}
	return s.locals[name]
}

func (s *scanner) global(name string) *symbol {
	if s.globals[name] == nil {
		s.globals[name] = &symbol{}
	}
	return s.globals[name]
}

func (s *scanner) identifier(i int) {
	tokens := s.tokens
	t := &s.tokens[i]
	switch {
	case t.text == "enum":
		s.enum(i)
	case t.text == "struct" && tokens.is(i+2, "{"):
		s.structs[tokens[i+1].text] = tokens.inside(i + 2)
	case s.declared[i]:
	case tokens.is(i+1, "("):
		// A method keeps its dot, so that it is never taken for the library's function.
		name := t.text
		if tokens.is(i-1, ".") || tokens.is(i-1, "->") {
			name = "." + name
		}
		if s.function != nil {
			s.calls[name] = append(s.calls[name], call{s.function, tokens.inside(i + 1)})
		}
	case !tokens.is(i-1, ".") && !tokens.is(i-1, "->"):
		t.local = s.locals[t.text]
		if t.local == nil {
			s.mentioned[t.text] = true
		}
		s.assignment(i)
	}
}

// assignment records `name = value` and `name.member = value`.
func (s *scanner) assignment(i int) {
	tokens := s.tokens
	target := s.lookup(tokens[i])
	switch {
	case target == nil || s.function == nil || tokens.is(i-1, "*"):
	case tokens.is(i+1, "="):
		target.values = append(target.values, s.expression(i+2))
	case tokens.is(i+1, ".") && tokens.is(i+3, "="):
		if target.members == nil {
			target.members = map[string][]span{}
		}
		member := tokens[i+2].text
		target.members[member] = append(target.members[member], s.expression(i+4))
	}
}

// expression returns the tokens from start to the end of an initialiser or an assignment.
func (s *scanner) expression(start int) span {
	end := start
	for ; end < len(s.tokens) && s.spend(1); end = s.tokens.after(end) {
		switch s.tokens[end].text {
		case ",", ";", ")", "]", "}":
			return s.tokens[start:end]
		}
	}
	return s.tokens[start:end]
}
