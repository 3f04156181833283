package csource

import (
	"strconv"
	"strings"
)

// maxDepth bounds the nesting of expressions, and the chains of names that they refer to.
const maxDepth = 200

// hasArgNames may come from a system header, whose text is not in the input.
var hasArgNames = map[string]int64{"no_argument": 0, "required_argument": 1, "optional_argument": 2}

// integer evaluates a constant expression. A member that an initialiser leaves out is 0, and so is NULL.
func (u *unit) integer(s span, depth int) (n int64, ok bool) {
	if s == nil {
		return 0, true
	}
	e := evaluator{unit: u, rest: s, depth: depth}
	n = e.conditional()
	return n, !e.failed && len(e.rest) == 0
}

type evaluator struct {
	*unit
	rest   span
	depth  int
	failed bool
}

func (e *evaluator) fail() int64 {
	e.failed = true
	e.rest = nil
	return 0
}

func (e *evaluator) accept(text string) bool {
	found := e.rest.is(0, text)
	if found {
		e.rest = e.rest[1:]
	}
	return found
}

func (e *evaluator) nested(s span) int64 {
	n, ok := e.integer(s, e.depth+1)
	if !ok || len(s) == 0 {
		return e.fail()
	}
	return n
}

func (e *evaluator) conditional() int64 {
	n := e.binary(1)
	if !e.accept("?") {
		return n
	}
	e.depth++
	then := e.conditional()
	if !e.accept(":") {
		return e.fail()
	}
	otherwise := e.conditional()
	if n == 0 {
		return otherwise
	}
	return then
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (e *evaluator) binary(lowest int) int64 {
	n := e.unary()
	for op := e.rest.at(0).text; precedence[op] >= lowest; op = e.rest.at(0).text {
		e.rest = e.rest[1:]
		right := e.binary(precedence[op] + 1)
		if right == 0 && (op == "/" || op == "%") {
			return e.fail()
		}
		n = apply(op, n, right)
	}
	return n
}

// apply takes any operator that has a precedence. A divisor must not be 0.
func apply(op string, a, b int64) int64 {
	switch op {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "<<":
		return a << uint64(b)
	case ">>":
		return a >> uint64(b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / b
	case "%":
		return a % b
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "!=":
		return truth(a != b)
	case "<":
		return truth(a < b)
	case "<=":
		return truth(a <= b)
	case ">":
		return truth(a > b)
	case ">=":
		return truth(a >= b)
	}
	return truth(a == b)
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (e *evaluator) unary() int64 {
	e.depth++
	defer func() { e.depth-- }()
	switch {
	case len(e.rest) == 0 || e.depth > maxDepth || !e.spend(1):
		return e.fail()
	case e.accept("+"):
		return e.unary()
	case e.accept("-"):
		return -e.unary()
	case e.accept("~"):
		return ^e.unary()
	case e.accept("!"):
		return truth(e.unary() == 0)
	}
	if operand, ok := e.uncast(e.rest); ok {
		e.rest = operand
		return e.unary()
	}
	e.rest = unqualified(e.rest)
	t := e.rest.at(0)
	inside := e.rest.inside(0)
	e.rest = e.rest[e.rest.after(0):]
	switch {
	case t.text == "(" || t.text == "{":
		return e.nested(inside)
	case t.kind == identifier:
		return e.named(t)
	case t.kind == charLiteral && len(t.value()) == 1:
		return int64(t.value()[0])
	case t.kind == number:
		digits := strings.ReplaceAll(strings.TrimRight(t.text, "uUlL"), "'", "")
		if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return n
		}
	}
	return e.fail()
}

func (e *evaluator) named(t token) int64 {
	switch t.text {
	case "__null", "nullptr", "NULL", "false":
		return 0
	case "true":
		return 1
	}
	v := e.lookup(t)
	if n, ok := hasArgNames[t.text]; ok && v == nil {
		return n
	}
	if v == nil || !v.constant || v.array || len(v.values) != 1 {
		return e.fail()
	}
	return e.nested(v.values[0]) + v.offset
}
