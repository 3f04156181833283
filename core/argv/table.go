// Package argv holds the one property table from which both a tool's schema and its argv come.
package argv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// The reserved properties.
const (
	ArgsKey  = "args"
	StdinKey = "stdin"
)

const maxName = 64

// Table binds the properties of one tool to the flags of a command and of its parents.
type Table struct {
	// chain runs from the program to the tool's own command.
	chain      []*spec.Command
	properties []*property
	byKey      map[string]*property
	layout     Layout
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
	t := &Table{chain: chain, byKey: map[string]*property{}, layout: Layout{Args: ArgsKey, Stdin: StdinKey}}
	own := len(chain) - 1
	spelled := map[string]bool{}
	for level := own; level >= 0; level-- {
		var names []string
		hasOperators := takesExpression(chain[level])
		for i := range chain[level].Options {
			option := &chain[level].Options[i]
			spelling := preferred(option.Names)
			if spelled[spelling] || (level < own && (spelling == "--help" || spelling == "--version" || spelling == "-h")) {
				continue
			}
			if isOperator(option, hasOperators) {
				continue
			}
			spelled[spelling] = true
			t.add(&property{spelling: spelling, option: option, level: level})
			if isShort(spelling) && !option.Inherited {
				names = append(names, spelling)
			}
		}
		// One letter often means different things to a command and its parent: git -C, git commit -C.
		for _, name := range names {
			delete(spelled, name)
		}
		// A page that lists what it inherits has listed all that its parents allow.
		if slices.ContainsFunc(chain[level].Options, func(option spec.Option) bool { return option.Inherited }) {
			break
		}
	}
	for _, p := range t.properties {
		if negation := p.option.Negation; negation != "" && !strings.Contains(negation, "=") && !spelled[negation] {
			spelled[negation] = true
			t.add(&property{spelling: negation, option: &spec.Option{Names: []string{negation}, Value: spec.NoValue}, level: p.level})
		}
	}
	for _, p := range t.properties {
		for _, name := range p.option.Names {
			if key := keyOf(name); !isShort(name) && !t.taken(key) {
				t.byKey[key] = p
			}
		}
	}
	return t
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

var symbolNames = map[string]string{"#": "hash", "?": "question", "@": "at", "!": "not", ".": "dot", ":": "colon", "%": "percent"}

func keyOf(spelling string) string {
	word := strings.TrimLeft(spelling, "-")
	if name, ok := symbolNames[word]; ok {
		return name
	}
	return Name(strings.TrimRight(word, ",:="))
}

// Name makes text fit for a tool name or a property key in every client.
func Name(text string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, text)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), maxName)]
}

// NameWithSuffix is Name for a name whose end must survive.
func NameWithSuffix(text, suffix string) string {
	name := Name(text)
	return name[:min(len(name), maxName-len(suffix))] + suffix
}

// Unique returns name, or name with a number if it is taken.
func Unique(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = NameWithSuffix(name, "-"+strconv.Itoa(n))
	}
	return candidate
}

// isList reports whether the schema asks for an array.
func (p *property) isList() bool {
	return p.option.Value != spec.NoValue && (p.option.Repeat || p.option.Variadic || p.option.Count > 1)
}

func (p *property) isNumeric() bool {
	return p.option.Value == spec.RequiredValue && (p.option.Type == spec.Integer || p.option.Type == spec.Number) && !p.isEnum()
}

// isEnum is never true of an optional value, for which "" must be valid.
func (p *property) isEnum() bool {
	return p.option.Value == spec.RequiredValue && p.option.Exhaustive && len(p.option.Choices) > 0 && p.option.Count <= 1
}
