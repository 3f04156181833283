package argv

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Flag is a property that a schema may list.
type Flag struct {
	// Everyday is set on the flags that Ranked was given by name.
	Everyday bool

	property *property
	// rank is lower for a flag that is used more.
	rank int
}

// The ranks after those of the everyday flags, which are below zero.
const (
	rankRequired = iota
	rankInUsageWithLetter
	rankInUsage
	rankWithLetter
	rankPlain
	rankOfParent
	rankLast
)

// Ranked returns the flags that permits accepts, those that are used most first: the everyday ones in their
// order, and then those that the help itself stresses. A subcommand leaves the program's own flags to
// the program's tool, unless they are everyday ones.
func (t *Table) Ranked(everyday []string, permits func(*spec.Option) bool) []Flag {
	inUsage := map[string]bool{}
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n[]()|=<>{},", r) }
	for word := range strings.FieldsFuncSeq(t.chain[len(t.chain)-1].Usage, isSeparator) {
		inUsage[word] = true
	}
	var flags []Flag
	for _, p := range t.properties {
		named := slices.IndexFunc(everyday, func(name string) bool { return slices.Contains(p.option.Names, name) })
		switch {
		case named < 0 && t.isProgramsOwn(p) || !permits(p.option):
		case named >= 0:
			flags = append(flags, Flag{Everyday: true, property: p, rank: named - len(everyday)})
		default:
			flags = append(flags, Flag{property: p, rank: t.rank(p, inUsage)})
		}
	}
	slices.SortStableFunc(flags, func(a, b Flag) int { return a.rank - b.rank })
	return flags
}

// isProgramsOwn reports whether a subcommand has a property from the program itself.
func (t *Table) isProgramsOwn(p *property) bool {
	if len(t.chain) == 1 {
		return false
	}
	isSame := func(option spec.Option) bool { return slices.Contains(option.Names, p.spelling) }
	return p.level == 0 || p.option.Inherited && slices.ContainsFunc(t.chain[0].Options, isSame)
}

func (t *Table) rank(p *property, inUsage map[string]bool) int {
	names := p.option.Names
	isInUsage := slices.ContainsFunc(names, func(name string) bool { return inUsage[name] })
	hasLetter := slices.ContainsFunc(names, isShort)
	isBareNegation := strings.HasPrefix(p.key, "no-") && p.option.Description == ""
	switch {
	case p.option.Required:
		return rankRequired
	case p.key == "help" || p.key == "version" && p.option.Value == spec.NoValue || isBareNegation:
		return rankLast
	case p.level < len(t.chain)-1 || p.option.Inherited:
		return rankOfParent
	case isInUsage && hasLetter:
		return rankInUsageWithLetter
	case isInUsage:
		return rankInUsage
	case hasLetter:
		return rankWithLetter
	}
	return rankPlain
}
