// Package argv turns a command's model into a tool's input schema, and a call's arguments into an argv.
//
// Both come from one Table, so every key of the schema can be bound. The order of a call's keys has
// no effect on the argv. Where the program could misread a value, or the order of two flags would
// matter, Bind returns an error that tells the caller what to send instead. Nothing here does I/O.
package argv

import (
	"slices"

	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// The reserved properties.
const (
	ArgsKey  = "args"
	StdinKey = "stdin"
)

// Table binds the properties of one tool to the flags of a command and of its parents.
type Table struct {
	// chain runs from the program to the tool's own command.
	chain      []*spec.Command
	properties []*property
	byKey      map[string]*property
	layout     Layout
	fixed      Fixed
}

type property struct {
	key      string
	spelling string
	option   *spec.Option
	// level indexes the chain: the flag follows that command's word.
	level int
	// position is the property's place in the table.
	position int
	// listed is set where a Layout gave the property, and so fixed its place in the argv.
	listed bool
}

// New builds the table for the last command of a chain that starts at the program.
func New(chain ...*spec.Command) *Table {
	chain = slices.Clone(chain)
	chain[len(chain)-1] = withPlaces(chain[len(chain)-1])
	t := &Table{chain: chain, byKey: map[string]*property{}, layout: Layout{Args: ArgsKey, Stdin: StdinKey}}
	spelled := map[string]bool{}
	for level, command := range slices.Backward(chain) {
		t.addFlags(level, spelled)
		// A page that lists what it inherits has listed all that its parents allow.
		if slices.ContainsFunc(command.Options, func(option spec.Option) bool { return option.Inherited }) {
			break
		}
	}
	t.addNegations(spelled)
	t.addOtherSpellings()
	return t
}

// addFlags adds the flags of one command of the chain. spelled holds those that already have a property.
func (t *Table) addFlags(level int, spelled map[string]bool) {
	command := t.chain[level]
	isParent := level < len(t.chain)-1
	hasOperators := takesExpression(command)
	var ownLetters []string
	for i := range command.Options {
		option := &command.Options[i]
		spelling := preferred(option.Names)
		asksAboutParent := isParent && (spelling == "--help" || spelling == "--version" || spelling == "-h")
		if spelled[spelling] || asksAboutParent || isOperator(option, hasOperators) {
			continue
		}
		spelled[spelling] = true
		t.add(&property{spelling: spelling, option: option, level: level})
		if isShort(spelling) && !option.Inherited {
			ownLetters = append(ownLetters, spelling)
		}
	}
	// One letter often means different things to a command and its parent: git -C, git commit -C.
	for _, letter := range ownLetters {
		delete(spelled, letter)
	}
}

// addNegations gives each --no-X that has no property yet a switch of its own.
func (t *Table) addNegations(spelled map[string]bool) {
	for _, p := range t.properties {
		negation := p.option.Negation
		if negation == "" || strings.Contains(negation, "=") || spelled[negation] {
			continue
		}
		spelled[negation] = true
		option := &spec.Option{Names: []string{negation}, Value: spec.NoValue}
		t.add(&property{spelling: negation, option: option, level: p.level})
	}
}

// addOtherSpellings lets a call use any name of a flag as its key, though the schema lists one. A letter
// that was listed thus still works once a manual has given the long name. A parent's letter is left
// out, since the command may have one of its own that no page shows.
func (t *Table) addOtherSpellings() {
	for _, p := range t.properties {
		isOwn := p.level == len(t.chain)-1
		for _, name := range p.option.Names {
			if key := keyOf(name); (isOwn || !isShort(name)) && !t.taken(key) {
				t.byKey[key] = p
			}
		}
	}
}

// Layout spells out a table's keys.
type Layout struct {
	// Fields are passed in this order.
	Fields []Field
	// Args and Stdin are the keys of the operands and of standard input, if there is one.
	Args, Stdin string
	Required    []string
}

// Field is one property of a Layout.
type Field struct {
	Key    string
	Option spec.Option
}

// Listed builds a table whose keys are given, for a tool whose schema is given too.
func Listed(layout Layout) *Table {
	t := &Table{chain: []*spec.Command{{}}, byKey: map[string]*property{}, layout: layout}
	for i := range layout.Fields {
		field := &layout.Fields[i]
		p := &property{key: field.Key, spelling: preferred(field.Option.Names), option: &field.Option}
		p.position = i
		p.listed = true
		t.byKey[field.Key] = p
		t.properties = append(t.properties, p)
	}
	return t
}

func (t *Table) add(p *property) {
	key := keyOf(p.spelling)
	switch {
	case key == ArgsKey || key == StdinKey:
		key += "-flag"
	case t.taken(key) && p.level < len(t.chain)-1:
		key = Name(t.chain[p.level].Name + "-" + key)
	}
	p.key = Unique(key, t.taken)
	p.position = len(t.properties)
	t.byKey[p.key] = p
	t.properties = append(t.properties, p)
}

func (t *Table) taken(key string) bool {
	return key == ArgsKey || key == StdinKey || t.byKey[key] != nil
}

// preferred picks the spelling that names the property and goes into the argv.
func preferred(names []string) string {
	if i := slices.IndexFunc(names, isLong); i >= 0 {
		return names[i]
	}
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return !isShort(name) }))]
}

func isLong(name string) bool  { return strings.HasPrefix(name, "--") }
func isShort(name string) bool { return len(name) == 2 }

// isList reports whether the schema asks for an array.
func (p *property) isList() bool {
	return p.option.Value != spec.NoValue && (p.option.Repeat || p.option.Variadic || p.option.Count > 1)
}

func (p *property) isNumeric() bool {
	hasNumericType := p.option.Type == spec.Integer || p.option.Type == spec.Number
	return p.option.Value == spec.RequiredValue && hasNumericType && !p.isEnum()
}

var countNames = []string{"n", "num", "number", "count", "lines", "depth"}

// isCount reports whether a model will send a number, which a client that checks calls would refuse for a
// string. The server still takes any text, such as 10K.
func (p *property) isCount() bool {
	return p.option.Value == spec.RequiredValue && slices.Contains(countNames, strings.ToLower(p.option.Placeholder))
}

// isEnum is never true of an optional value, for which "" must be valid.
func (p *property) isEnum() bool {
	return p.option.Value == spec.RequiredValue && p.option.Exhaustive && len(p.option.Choices) > 0 && p.option.Count <= 1
}
