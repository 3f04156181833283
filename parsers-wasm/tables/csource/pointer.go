package csource

import (
	"slices"
	"strings"
)

// uncast removes a cast from the start of s, or the type from a compound literal.
func (u *unit) uncast(s span) (operand span, ok bool) {
	if s.is(1, "<") && strings.HasSuffix(s[0].text, "_cast") {
		end, ok := s.afterTemplate(1)
		return s[end:], ok
	}
	if !s.is(0, "(") {
		return nil, false
	}
	first := s.at(1)
	operand = s[s.after(0):]
	if first.kind != identifier || len(operand) == 0 {
		return nil, false
	}
	switch first.text {
	case "int", "char", "unsigned", "signed", "long", "short", "const", "void", "struct", "enum":
		return operand, true
	}
	// After any other name, an operator means that the parentheses held a value.
	next := operand[0]
	return operand, next.kind != punctuation || next.text == "(" || next.text == "{" || s.is(s.after(0)-2, "*")
}

// unqualified drops the namespaces from a name.
func unqualified(s span) span {
	for s.is(0, "::") || s.is(1, "::") && s[0].kind == identifier {
		s = s[1:]
	}
	return s
}

// messageArguments gives the position of the text among the arguments of each gettext function.
var messageArguments = map[string]int{"_": 0, "N_": 0, "gettext_noop": 0, "gettext": 0, "dgettext": 1, "dcgettext": 1}

// unwrap removes one layer that does not change which object s points to.
func (u *unit) unwrap(s span) (inner span, ok bool) {
	if operand, ok := u.uncast(s); ok {
		return operand, true
	}
	n := len(s)
	switch {
	case n == 0:
		return nil, false
	case s.isGroup("("):
		return s.inside(0), true
	case s.is(0, "::") || s.is(1, "::"):
		return s[1:], true
	case s.is(0, "&") && s.is(n-3, "[") && s.is(n-2, "0"):
		return s[1 : n-3], true
	case s.is(0, "&"):
		return s[1:], true
	case s.is(n-4, ".") && (s.is(n-3, "data") || s.is(n-3, "c_str")) && s.is(n-2, "("):
		return s[:n-4], true
	}
	position, translated := messageArguments[strings.TrimPrefix(s[0].text, "libintl_")]
	if translated && s[1:].isGroup("(") && u.spend(n) {
		inner = item(s.inside(1).items(), position)
	}
	return inner, inner != nil
}

// resolve follows a pointer to the expression that defines what it points to, and to the last
// variable on the way. It stops at a parameter, and at a variable with several values.
func (u *unit) resolve(s span) (span, *symbol) {
	var variable *symbol
	for range maxDepth {
		if !u.spend(1) {
			break
		}
		if inner, ok := u.unwrap(s); ok {
			s = inner
			continue
		}
		if len(s) != 1 || u.lookup(s[0]) == nil {
			break
		}
		variable = u.lookup(s[0])
		if variable.owner != nil || len(variable.values) != 1 {
			break
		}
		s = variable.values[0]
	}
	return s, variable
}

func (u *unit) isNull(s span) bool {
	n, ok := u.integer(s, 0)
	return ok && n == 0
}

// text evaluates a string. Anything else gives "".
func (u *unit) text(s span) string {
	s, _ = u.resolve(s)
	if s.isGroup("{") {
		s = s.inside(0)
	}
	var joined strings.Builder
	for _, t := range s {
		if t.kind != stringLiteral && t.kind != rawLiteral || !u.spend(1+len(t.text)/32) {
			return ""
		}
		joined.WriteString(t.value())
	}
	text, _, _ := strings.Cut(joined.String(), "\x00")
	return text
}

// members lines a struct's initialiser up with the names of its members.
func (u *unit) members(s span, names []string) (values []span, ok bool) {
	if s.at(0).kind == identifier && s.is(1, "{") { // option{...}
		s = s[1:]
	}
	s, _ = u.resolve(s)
	if !s.isGroup("{") || !u.spend(len(s)) {
		return nil, false
	}
	values = make([]span, len(names))
	i := 0
	for _, value := range s.inside(0).items() {
		if value.is(0, ".") && value.is(2, "=") {
			i = slices.Index(names, value[1].text)
			value = value[3:]
		} else if value.is(1, ":") { // GNU's older designator
			i = slices.Index(names, value[0].text)
			value = value[2:]
		}
		if i < 0 || i >= len(names) {
			return nil, false
		}
		values[i] = value
		i++
	}
	return values, true
}

// rows reads an array of structs, up to the first element that its initialiser leaves out.
func (u *unit) rows(s span, names []string) (rows [][]span) {
	s, variable := u.resolve(s)
	if !s.isGroup("{") || !u.spend(len(s)) {
		return nil
	}
	if variable != nil && variable.typeName == "array" && s.inside(0).isGroup("{") && s.is(2, "{") {
		s = s.inside(0) // the array inside a std::array
	}
	byIndex := map[int64][]span{}
	index := int64(0)
	for _, element := range s.inside(0).items() {
		if end := element.after(0); element.is(0, "[") && element.is(end, "=") {
			var ok bool
			index, ok = u.integer(element.inside(0), 0)
			if !ok {
				return nil
			}
			element = element[end+1:]
		}
		row, ok := u.members(element, names)
		if !ok && !u.isNull(element) {
			return nil
		}
		byIndex[index] = row
		index++
	}
	for byIndex[int64(len(rows))] != nil {
		rows = append(rows, byIndex[int64(len(rows))])
	}
	return rows
}
