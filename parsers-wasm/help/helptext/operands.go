package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// positionals lists the operands of the first usage form, described by the page's list of arguments.
func positionals(p *page, forms synopsis, rules *format) []spec.Positional {
	var operands []spec.Positional
	index := map[string]int{}
	add := func(notation string, optional, repeat bool) *spec.Positional {
		notation, dotted := cutDots(notation)
		if isWrapped(notation, '[') {
			notation, optional = notation[1:len(notation)-1], true
		}
		operand := spec.Positional{Required: !optional}
		readPlaceholder(&operand.Argument, notation, rules)
		name, inside := cutDots(operand.Placeholder)
		operand.Placeholder = name
		key := strings.ToLower(name)
		if isOptionsWord(key) || len(p.commands) > 0 && (operand.Choices != nil || isCommandWord(key)) {
			return nil
		}
		i, known := index[key]
		if !known {
			i = len(operands)
			index[key] = i
			operands = append(operands, operand)
		}
		operands[i].Repeat = operands[i].Repeat || repeat || dotted || inside
		return &operands[i]
	}
	if len(forms) > 0 {
		for _, t := range forms[0] {
			if t.name == "" {
				add(t.value, t.bracketed, t.repeat)
			}
		}
	}
	for i := range p.operands {
		e := &p.operands[i]
		if operand := add(e.label, e.label[0] != '<', false); operand != nil {
			n := readNotes(e, false)
			n.apply(&operand.Argument, rules)
		}
	}
	return operands
}

// isOptionsWord reports whether a word of the usage stands for the flags.
func isOptionsWord(word string) bool {
	word = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(word), "(s)"), "s")
	return strings.HasSuffix(word, "option") || word == "flag" || word == "opt" || word == "switche" || word == "global"
}

func isCommandWord(word string) bool {
	return word == "command" || word == "subcommand" || word == "cmd"
}
