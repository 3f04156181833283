package csource

func isAttribute(word string) bool {
	switch word {
	case "__attribute__", "__attribute", "__asm__", "asm", "alignas", "_Alignas", "__typeof__", "typeof", "decltype":
		return true
	}
	return false
}

// specifiers is what precedes a declared name.
type specifiers struct {
	typeName         string
	static, constant bool
	// name is the token index of the last word, or -1.
	name int
}

// declaration records the variables or the function that the statement at start declares, if any.
func (s *scanner) declaration(start int) {
	tokens := s.tokens
	if !tokens.is(start, "{") && !s.continuesOldStyleHead(start) {
		s.head = -1
	}
	d := specifiers{name: -1}
	for i := s.specifiers(start, &d); d.name >= 0; i = s.specifiers(i+1, &d) {
		if tokens.is(i, "(") {
			if s.function == nil && s.head < 0 {
				s.head = d.name
				s.headStatic = d.static
			}
			s.declared[d.name] = s.function == nil || d.typeName != ""
			return
		}
		if d.typeName == "" {
			return
		}
		i = s.variable(i, d)
		if !tokens.is(i, ",") {
			return
		}
		d.name = -1
	}
}

// continuesOldStyleHead reports whether a statement may declare a parameter, as in `f(a) int a; {`.
func (s *scanner) continuesOldStyleHead(start int) bool {
	if s.head < 0 {
		return false
	}
	const longest = 100
	parameters := s.tokens.inside(s.head + 1)
	return len(parameters) > 0 && start-s.head < longest && s.tokens.at(s.tokens.after(s.head+1)).kind == identifier &&
		(len(parameters) == 1 && !parameters.is(0, "void") || parameters.is(1, ","))
}

// specifiers reads up to the token after a declared name, and returns its index.
func (s *scanner) specifiers(i int, d *specifiers) int {
	for tokens := s.tokens; s.spend(1); i = tokens.after(i) {
		switch t := tokens.at(i); t.text {
		case "return", "else", "do", "goto", "case", "typedef", "namespace", "using", "throw", "delete", "new":
			d.name = -1
			return i
		case "static":
			d.static = true
		case "const", "constexpr":
			d.constant = true
		case "*", "&", "extern", `"C"`, "volatile", "inline", "__restrict", "restrict", "__extension__":
		case "::":
			d.name = -1
		case "<":
			end, ok := tokens.afterTemplate(i)
			if !ok {
				d.name = -1
				return i
			}
			i = end - 1
		case "{", "[":
			tagged := isTagKeyword(tokens.at(i-1).text) || isTagKeyword(tokens.at(i-2).text)
			if t.text == "{" && !tagged || t.text == "[" && !tokens.is(i+1, "[") {
				return i
			}
		default:
			switch {
			case t.kind != identifier:
				return i
			case isAttribute(t.text):
				i++
			case d.name >= 0:
				d.typeName = tokens[d.name].text
				d.name = i
			default:
				d.name = i
			}
		}
	}
	d.name = -1
	return i
}

func isTagKeyword(word string) bool {
	return word == "struct" || word == "union" || word == "enum" || word == "class"
}

// variable reads what follows a variable's name, and returns the index after it.
func (s *scanner) variable(i int, d specifiers) int {
	tokens := s.tokens
	array := false
	for ; tokens.is(i, "[") || isAttribute(tokens.at(i).text) || tokens.is(i, "("); i = tokens.after(i) {
		array = array || tokens.is(i, "[")
	}
	if isTagKeyword(d.typeName) || !tokens.is(i, "=") && !tokens.is(i, "{") && !tokens.is(i, ";") && !tokens.is(i, ",") {
		return i
	}
	v := s.declare(tokens[d.name].text)
	v.typeName = d.typeName
	v.array = array
	v.constant = d.constant
	s.declared[d.name] = true
	if tokens.is(i, "=") {
		i++
	} else if !tokens.is(i, "{") {
		return i
	}
	value := s.expression(i)
	v.values = append(v.values, value)
	if value.is(0, "{") {
		s.dataEnd = i + len(value)
	}
	if s.function == nil && !d.static {
		s.exported = append(s.exported, v)
	}
	return i + len(value)
}

// enum declares the enumerators. They are evaluated on demand, since most are never needed.
func (s *scanner) enum(i int) {
	const longestHead = 10 // enum class Name : unsigned long
	head := s.tokens[i:min(i+longestHead, len(s.tokens))]
	brace := head.find("{", ";")
	if !head.is(brace, "{") || head.is(brace-1, ")") && !isAttribute(head.at(1).text) || head.find("=", "[") < brace {
		return
	}
	s.dataEnd = max(s.dataEnd, s.tokens.after(i+brace)-1)
	base := span{{text: "0", kind: number}}
	offset := int64(0)
	for _, enumerator := range s.tokens.inside(i + brace).items() {
		if equals := enumerator.find("=", "="); equals < len(enumerator) {
			base = enumerator[equals+1:]
			offset = 0
		}
		e := s.declare(enumerator.at(0).text)
		e.values = append(e.values, base)
		e.offset = offset
		e.constant = true
		offset++
	}
}

func parameterName(parameter span) (name string) {
	for i := 0; i < len(parameter) && !parameter.is(i, "="); i = parameter.after(i) {
		if t := parameter[i]; t.kind == identifier && !isAttribute(t.text) {
			name = t.text
		}
	}
	return name
}
