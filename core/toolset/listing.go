package toolset

import "github.com/cli2mcp/cli2mcp/core/argv"

const (
	// maxDescribedSchema is the size above which Codex drops every description in a schema.
	maxDescribedSchema = 5000
	// maxLoneSchema bounds the schema of a lone program, which lists every flag whatever the budget.
	maxLoneSchema = 64_000
	closingSize   = len(`,"additionalProperties":false`)
)

// Use falls off with a command's place among its program's, and with a flag's among its command's. The first
// few of each count as about equal.
const (
	firstFew = 4
	// rarePlace is the first place at which a command is rarely due.
	rarePlace = rarelyDue/firstFew - firstFew
	// A flag's key says most of what a model needs, so its description is due this many times later.
	descriptionDelay = 2
)

func dueOf(commandPlace, flagPlace int) int {
	return (commandPlace + firstFew) * max(flagPlace, firstFew)
}

// listing is a typed tool in the list, with the flags that it has been granted.
type listing struct {
	*candidate
	share *share
	// place is the command's among those of its program.
	place int
	table *argv.Table
	// flags are in the order of their use, and entries are the first of them.
	flags   []argv.Flag
	entries []argv.Entry
	// size is that of the schema with these entries.
	size, maxSize int
}

// open starts the wishes of a tool that has got its place.
func (l *listing) open() {
	l.share.listings = append(l.share.listings, l)
	l.wishFlag()
}

// listEveryFlag lists the flags without asking, and wishes only for their descriptions.
func (l *listing) listEveryFlag() {
	l.maxSize = maxLoneSchema
	for len(l.entries) < len(l.flags) {
		cost, grant := l.quoteFlag()
		if grant == nil {
			return
		}
		l.share.spent += cost
		grant()
	}
}

func (l *listing) wishFlag() {
	next := len(l.entries)
	if next == len(l.flags) {
		return
	}
	l.share.wish(l.dueOfFlag(next), func() (int, func()) {
		cost, grant := l.quoteFlag()
		if grant == nil {
			return 0, nil
		}
		return cost, func() {
			grant()
			l.wishFlag()
		}
	})
}

// dueOfFlag has the everyday flags come with their tool, and the others then well after them.
func (l *listing) dueOfFlag(i int) int {
	switch {
	case l.flags[i].Everyday && len(l.chain) == 1:
		return 0
	case l.flags[i].Everyday:
		return dueOf(l.place, 0)
	case l.flags[0].Everyday:
		return dueOf(l.place, i+2*firstFew)
	}
	return dueOf(l.place, i)
}

// quoteFlag quotes the next flag, without its description.
func (l *listing) quoteFlag() (cost int, grant func()) {
	next := len(l.entries)
	entry := l.flags[next].Entry(0)
	growth := entry.Size()
	if l.closesAt(next + 1) {
		growth += closingSize
	}
	return l.quoteGrowth(growth, func() {
		l.entries = append(l.entries, entry)
		l.wishDescription(next)
	})
}

func (l *listing) wishDescription(i int) {
	l.share.wish(descriptionDelay*dueOf(l.place, i), func() (int, func()) {
		entry := l.flags[i].Entry(l.share.style.sentence)
		return l.quoteGrowth(entry.Size()-l.entries[i].Size(), func() { l.entries[i] = entry })
	})
}

// quoteGrowth quotes a change that adds to the schema.
func (l *listing) quoteGrowth(growth int, change func()) (cost int, grant func()) {
	if l.size+growth > l.maxSize {
		return 0, nil
	}
	cost = growth
	if l.starter != nil && !l.starter.Unlisted {
		cost += growth
	}
	if l.size <= maxDescribedSchema && l.size+growth > maxDescribedSchema {
		cost += encodedSize(l.essentials())
	}
	return cost, func() {
		l.size += growth
		change()
	}
}

func (l *listing) essentials() string { return "\n" + l.table.Essentials() }

// closesAt reports whether a schema with so many flags has every key. A subcommand's never has: it takes
// its parents' flags, and its page may not have been read.
func (l *listing) closesAt(flags int) bool {
	return flags == len(l.flags) && len(l.chain) == 1 && !l.Provisional
}

func (l *listing) render() {
	l.InputSchema = l.table.Schema(l.entries, l.closesAt(len(l.entries)))
	if l.starter != nil {
		l.starter.InputSchema = l.InputSchema
	}
}
