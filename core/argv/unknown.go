package argv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

func (t *Table) unknownKey(key string) error {
	bare := strings.TrimLeft(key, "-")
	if command := t.chain[len(t.chain)-1]; takesExpression(command) && newGrammar(command).isOperator("-"+bare) {
		return fmt.Errorf("%.80q is an operator, and keys have no order; write the expression in %q", key, t.layout.Args)
	}
	keys := append([]string{t.layout.Args}, strings.Fields(t.layout.Stdin)...)
	for _, p := range t.properties {
		keys = append(keys, p.key)
	}
	meant, found := text.NearMiss(bare, keys)
	spells := func(p *property) bool { return slices.Contains(p.option.Names, "-"+bare) }
	if i := slices.IndexFunc(t.properties, spells); i >= 0 {
		meant = t.properties[i].key
		found = true
	}
	return fmt.Errorf("%w. A flag that has no key goes in %q", unknownKey(key, meant, found), t.layout.Args)
}

func unknownKey(key, meant string, found bool) error {
	if !found {
		return fmt.Errorf("unknown key %.80q", key)
	}
	return fmt.Errorf("unknown key %.80q; the nearest is %q", key, meant)
}
