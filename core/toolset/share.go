package toolset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

const (
	// maxDescription is a little under the size at which clients cut a description.
	maxDescription = 1900
	// treeWeight is the share of a program with subcommands, where one without has 1.
	treeWeight = 3
	// treeRootPlace is where the flags of a program with subcommands stand among those subcommands.
	treeRootPlace = 12
)

// style is how much a list says of each thing.
type style struct {
	// These are the most bytes for a program's summary, its usage, the names of its unlisted
	// subcommands, a flag's description and a schema.
	summary, usage, unlisted, sentence, schema int
	// isLone is set where the server has one program.
	isLone bool
}

func styleFor(programs, budget int) style {
	schema := max(maxDescribedSchema, budget/5)
	if programs == 1 {
		return style{summary: 300, usage: 240, unlisted: 700, sentence: 100, schema: schema, isLone: true}
	}
	return style{summary: 120, usage: 120, unlisted: 160, sentence: 72, schema: schema}
}

// share is what one program has in the list, and what more it wishes for.
type share struct {
	account
	*served
	style style
	// waiting are the subcommands that have no place yet, the best first, and places how many more may get one.
	waiting []*candidate
	places  int
	// listings are the typed tools that have one.
	listings []*listing
	// namesRoom is the room that the first tool has for the names of those that are left waiting.
	namesRoom int
}

// newShare lists the least that makes a program usable, and counts it as spent.
func newShare(s *served, style style) *share {
	sh := &share{served: s, style: style, account: account{weight: 1}}
	if len(s.model.Subcommands) > 0 {
		sh.weight = treeWeight
	}
	sh.places = s.program.options.MaxTools - 1
	for i := range s.extras {
		extra := &s.extras[i]
		if !extra.Unlisted && extra != s.first() {
			extra.Unlisted = sh.places <= 0
			sh.places--
		}
	}
	if s.execute != nil && !s.execute.Unlisted {
		sh.wishOutputSchema(s.execute)
		sh.wishHelpLines("\n\n", strings.TrimSpace(s.model.Help), 0)
	}
	if len(s.candidates) > 0 {
		sh.listRoot()
	}
	sh.spent += listedSize(s.extras...)
	return sh
}

func (sh *share) listRoot() {
	options := sh.program.options
	root := sh.candidates[0]
	command := root.command()
	root.Unlisted = false
	summary := text.Shorten(command.Summary, sh.style.summary)
	root.Description = cmp.Or(options.Description, summary, "Runs "+sh.program.Name()+".")
	own := sh.newListing(root, 0)
	sh.wishOutputSchema(&root.Tool)
	sh.spent += listedSize(root.Tool)
	isTree := len(command.Subcommands) > 0
	if command.Usage != "" && options.Description == "" && (sh.style.isLone || !isTree) {
		sh.wishLine(&root.Tool, "Usage: "+text.Shorten(command.Usage, sh.style.usage))
	}
	sh.wishLine(&root.Tool, sh.program.describePolicy())
	if isTree {
		own.place = treeRootPlace
	} else if sh.style.isLone {
		own.listEveryFlag()
	}
	own.open()
	if options.Wants(config.TypedTools) {
		sh.waiting = ranked(sh.candidates[1:], sh.entry.CallPolicy)
	}
	if len(sh.waiting) > 0 {
		sh.wishNames()
		sh.wishSubcommand(0)
	}
}

// wishLine adds to a description before anything else. A lone program need not wish.
func (sh *share) wishLine(t *tool.Tool, line string) {
	cost := encodedSize("\n" + line)
	grant := func() { t.Description += "\n" + line }
	if sh.style.isLone {
		sh.spent += cost
		grant()
		return
	}
	sh.wish(0, func() (int, func()) { return cost, grant })
}

// wishOutputSchema puts it last, since it is the same in every tool. A lone program's first tool keeps it.
func (sh *share) wishOutputSchema(t *tool.Tool) {
	if sh.style.isLone && t == sh.first() {
		return
	}
	schema := t.OutputSchema
	t.OutputSchema = nil
	sh.wish(math.MaxInt32, func() (int, func()) {
		return outputSchemaSize + len(schema), func() { t.OutputSchema = schema }
	})
}

// wishHelpLines adds the help to the execute tool's description, a line at a time.
func (sh *share) wishHelpLines(separator, help string, number int) {
	if help == "" {
		return
	}
	line, rest, _ := strings.Cut(help, "\n")
	sh.wish(number, func() (int, func()) {
		return encodedSize(separator + line), func() {
			sh.execute.Description += separator + line
			sh.wishHelpLines("\n", rest, number+1)
		}
	})
}

const namesLabel = "\nMore subcommands, through args: "

func (sh *share) wishNames() {
	room := min(encodedSize(sh.waitingNames()), sh.style.unlisted)
	sh.wish(0, func() (int, func()) { return encodedSize(namesLabel) + room, func() { sh.namesRoom = room } })
}

// waitingNames has the subcommands of the top level, and the everyday ones.
func (sh *share) waitingNames() string {
	var names []string
	for _, e := range sh.waiting {
		if len(e.chain) == 2 || e.habit != nil {
			names = append(names, strings.Join(e.words(), " "))
		}
	}
	return strings.Join(names, ", ")
}

// wishSubcommand wishes for the best one that is waiting, and when that is granted for the next.
func (sh *share) wishSubcommand(place int) {
	if len(sh.waiting) == 0 || sh.places <= 0 {
		return
	}
	e := sh.waiting[0]
	hasHabits := len(sh.listings) > 1 && sh.listings[1].habit != nil
	if e.habit == nil && hasHabits {
		place = max(place, rarePlace)
	}
	sh.wish(dueOf(place, 0), func() (int, func()) {
		line := "Runs `" + strings.Join(slices.Concat([]string{sh.program.Name()}, e.words()), " ") + "`"
		e.Description = strings.TrimSuffix(line+": "+text.Sentence(e.command().Summary, sh.style.summary), ": ")
		own := sh.newListing(e, place)
		bare := tool.Tool{Name: e.Name, Description: e.Description, InputSchema: e.InputSchema, Tasks: e.Tasks}
		return listedSize(bare), func() {
			e.Unlisted = false
			sh.waiting = sh.waiting[1:]
			sh.places--
			own.open()
			sh.wishOutputSchema(&e.Tool)
			sh.wishSubcommand(place + 1)
		}
	})
}

func (sh *share) newListing(e *candidate, place int) *listing {
	l := &listing{candidate: e, share: sh, place: place, table: argv.New(e.chain...).After(e.fixed)}
	var everyday []string
	if e.habit != nil {
		everyday = e.habit.flags
	}
	l.flags = l.table.Ranked(everyday, sh.entry.CallPolicy.PermitsFlag)
	l.maxSize = sh.style.schema
	l.render()
	l.size = len(e.InputSchema)
	return l
}

// finish writes what was granted into the tools.
func (sh *share) finish() {
	for _, l := range sh.listings {
		l.render()
		if l.size > maxDescribedSchema {
			l.Description += l.essentials()
		}
	}
	if names := sh.waitingNames(); names != "" && sh.namesRoom > 0 {
		root := sh.first()
		room := min(sh.namesRoom, max(maxDescription-len(root.Description), 100))
		root.Description += namesLabel + text.Shorten(names, room)
	}
}

// unlist takes all of a program's tools out of the list.
func (s *served) unlist() {
	s.first().Unlisted = true
	for i := range s.extras {
		s.extras[i].Unlisted = true
	}
}
