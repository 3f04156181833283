package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// positionals lists the operands of the first usage form, described by the page's list of arguments.
func positionals(p *page, forms synopsis, rules *format) []spec.Positional {
	list := operandList{position: map[string]int{}}
	if len(forms) > 0 {
		list.addUsage(p, forms[0], rules)
	}
	list.addDescriptions(p, rules)
	return list.operands
}

// operandList collects the operands of a page.
type operandList struct {
	operands []spec.Positional
	// position finds an operand of the usage by its placeholder, in lower case.
	position map[string]int
}

// addUsage adds the operands that a form shows before any subcommand.
func (l *operandList) addUsage(p *page, form []term, rules *format) {
	for _, t := range form {
		operand, ok := newOperand(t.value, t.bracketed, rules)
		if t.name != "" || !ok || rules == &kong && at(t.value, 0) == '(' {
			continue
		}
		key := strings.ToLower(operand.Placeholder)
		standsForCommand := operand.Choices != nil || isCommandWord(key) || rules == &argparse && t.repeat
		if len(p.commands) > 0 && standsForCommand {
			return
		}
		if _, isCommand := p.position[key]; isCommand && p.splitUsage {
			continue
		}
		i, known := l.position[key]
		if !known {
			i = len(l.operands)
			l.position[key] = i
			l.operands = append(l.operands, operand)
		}
		l.operands[i].Repeat = l.operands[i].Repeat || operand.Repeat || t.repeat
	}
}

// addDescriptions applies the page's list of arguments. That adds operands only where the usage showed none.
func (l *operandList) addDescriptions(p *page, rules *format) {
	inUsage := len(l.operands)
	for i := range p.operands {
		e := &p.operands[i]
		operand, ok := newOperand(e.label, e.label[0] != '<', rules)
		key := strings.ToLower(operand.Placeholder)
		k, known := l.position[key]
		switch {
		case !ok || len(p.commands) > 0 && isCommandWord(key):
			continue
		case known:
		case inUsage == len(p.operands):
			k = i // The list has other names for the same operands.
		case inUsage == 0:
			k = len(l.operands)
			l.operands = append(l.operands, operand)
		default:
			continue
		}
		n := readNotes(e, false)
		n.apply(&l.operands[k].Argument, rules)
		l.operands[k].Repeat = l.operands[k].Repeat || operand.Repeat
	}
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
	switch word {
	case "flag", "opt", "switche", "global": // "switches" has lost its last letter.
		return true
	}
	return strings.HasSuffix(word, "option") || strings.HasSuffix(word, " flag")
}

func isCommandWord(word string) bool {
	return word == "command" || word == "subcommand" || word == "cmd"
}

// isExpression reports whether an operand is the expression that the flags make up.
func isExpression(name string) bool { return strings.EqualFold(name, "expression") }
