package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// positionals lists the operands of the first usage form, described by the page's list of arguments.
func positionals(p *page, forms synopsis, rules *format) []spec.Positional {
	var operands []spec.Positional
	index := map[string]int{}
	if len(forms) > 0 {
		for _, t := range forms[0] {
			operand, ok := newOperand(t.value, t.bracketed, rules)
			if t.name != "" || !ok || rules == &kong && at(t.value, 0) == '(' {
				continue
			}
			key := strings.ToLower(operand.Placeholder)
			if len(p.commands) > 0 && (operand.Choices != nil || isCommandWord(key) || rules == &argparse && t.repeat) {
				break // The rest belongs to the subcommand.
			}
			if _, isCommand := p.position[key]; isCommand && p.splitUsage {
				continue
			}
			i, known := index[key]
			if !known {
				i = len(operands)
				index[key] = len(operands)
				operands = append(operands, operand)
			}
			operands[i].Repeat = operands[i].Repeat || operand.Repeat || t.repeat
		}
	}
	inUsage := len(operands)
	for i := range p.operands {
		e := &p.operands[i]
		operand, ok := newOperand(e.label, e.label[0] != '<', rules)
		key := strings.ToLower(operand.Placeholder)
		k, known := index[key]
		switch {
		case !ok || len(p.commands) > 0 && isCommandWord(key):
			continue
		case known:
		case inUsage == len(p.operands):
			k = i // The list has other names for the same operands.
		case inUsage == 0:
			k = len(operands)
			operands = append(operands, operand)
		default:
			continue
		}
		n := readNotes(e, false)
		n.apply(&operands[k].Argument, rules)
		operands[k].Repeat = operands[k].Repeat || operand.Repeat
	}
	return operands
}

// newOperand reads a notation such as "[FILE]...". It fails where that stands for flags.
func newOperand(notation string, optional bool, rules *format) (spec.Positional, bool) {
	notation, dotted := cutDots(strings.TrimSuffix(notation, ","))
	if isWrapped(notation, '[') {
		notation = notation[1 : len(notation)-1]
		optional = true
	}
	if isWrapped(notation, '<') {
		notation = notation[1 : len(notation)-1]
	}
	notation, spread := strings.CutPrefix(notation, "...")
	name := strings.TrimRight(notation, ". ")
	operand := spec.Positional{Required: !optional, Repeat: dotted || spread || strings.HasSuffix(notation, "..")}
	if isWrapped(name, '{') {
		readPlaceholder(&operand.Argument, name, rules)
	} else if choices := splitChoices(name, 0); len(choices) > 4 {
		// Fewer alternatives are more often kinds of operand.
		operand.Choices = choices
	} else {
		operand.Placeholder = strings.ReplaceAll(strings.ReplaceAll(name, "<", ""), ">", "")
	}
	isFlags := isOptionsWord(name) || name == "" || name[0] == '-' || containsAny(name, "|-", "(-", "[-", " -")
	return operand, !isFlags
}

// isOptionsWord reports whether a word of the usage stands for the flags.
func isOptionsWord(word string) bool {
	word = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(word), "(s)"), "s")
	return strings.HasSuffix(word, "option") || word == "flag" || strings.HasSuffix(word, " flag") || word == "opt" || word == "switche" || word == "global"
}

func isCommandWord(word string) bool {
	return word == "command" || word == "subcommand" || word == "cmd"
}

// isExpression reports whether an operand is the expression that the flags make up.
func isExpression(name string) bool { return strings.EqualFold(name, "expression") }
