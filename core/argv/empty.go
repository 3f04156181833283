package argv

import (
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// dropsValue reports whether a value that gave no words, such as [] or "", may have been meant to select nothing.
func (p *property) dropsValue(member Member) bool {
	isAction := acts(p.option) || p.option.Role == spec.Rest
	return p.option.Value != spec.NoValue && !isAction && string(member.Value) != "false"
}

// checkEmpty refuses a call that acts on a selection while one of its keys is empty. The flag would
// be left out, and the action would reach all that it was to spare.
func (t *Table) checkEmpty(emptyKeys []string, uses []use, args []string) error {
	if len(emptyKeys) == 0 || !t.mayAct(uses, args) {
		return nil
	}
	return fmt.Errorf("key %q is empty, so it would not narrow what the call acts on; "+
		"give it a value, or leave it out if no limit is meant", slices.Min(emptyKeys))
}

func (t *Table) mayAct(uses []use, args []string) bool {
	isAction := func(option *spec.Option) bool { return option.Role == spec.Action || option.Role == spec.Rest }
	if slices.ContainsFunc(uses, func(u use) bool { return isAction(u.option) }) {
		return true
	}
	command := t.chain[len(t.chain)-1]
	words := slices.Concat(t.fixed.Args, args)
	if takesExpression(command) {
		return !knowsActions(command) || slices.ContainsFunc(newGrammar(command).read(words).actions, isAction)
	}
	flag, _ := restFlag(command, words)
	return flag != ""
}
