package discover

import (
	"cmp"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// Kind is the kind of a finding. Where findings disagree the earlier kind wins, except that a table
// settles whether a flag takes a value.
type Kind int

// The kinds.
const (
	// FromHelp is a page that the installed program printed.
	FromHelp Kind = iota
	// FromManual is a manual, which may be of another version.
	FromManual
	// FromTable is the program's own option table, which is exact but says little.
	FromTable
	// FromNames is a list of names.
	FromNames
)

// Finding is what one source says of one command.
type Finding struct {
	Kind Kind
	// Origin tells a person where to look: a command line, or a file.
	Origin string
	// Reading holds the command. One that no plugin made may leave the rest empty.
	plugins.Reading
}

// Origins lists, for each origin, the facts about one command that were taken from it: a flag's
// spelling, a subcommand's name, "the operands" or "the value of FLAG".
type Origins map[string][]string

// Merged is one command as all its findings describe it.
type Merged struct {
	// Reading has the plugin, format and confidence of the leading finding that has any.
	plugins.Reading
	Origins Origins
	Doubts  Doubts
}

// Merge joins findings, without changing them. Of two of one kind the first wins. A finding that
// loses still adds the flags, spellings, subcommands and descriptions that the winners lack.
func Merge(findings ...Finding) Merged {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Kind, b.Kind) })
	m := Merged{Origins: Origins{}}
	for _, finding := range findings {
		if m.Confidence == 0 {
			command := m.Command
			m.Reading = finding.Reading
			m.Command = command
		}
		if finding.Kind == FromManual {
			m.Doubts.Manuals = append(m.Doubts.Manuals, finding.Origin)
		}
		m.addOutline(finding)
		m.addOptions(finding)
		m.addSubcommands(finding)
	}
	if m.Confidence == 0 && size(m.Command) > 0 {
		m.Confidence = namesConfidence
	}
	return m
}

// namesConfidence is that of a command of which no plugin read a page.
const namesConfidence = 0.5

func (m *Merged) credit(finding Finding, facts ...string) {
	m.Origins[finding.Origin] = append(m.Origins[finding.Origin], facts...)
}

func (m *Merged) addOutline(finding Finding) {
	own := &m.Command
	other := finding.Command
	if len(own.Options) == 0 && own.Usage == "" {
		own.OperandsFirst = other.OperandsFirst
		own.OptionsFirst = other.OptionsFirst
	}
	own.Name = cmp.Or(own.Name, other.Name)
	own.Summary = cmp.Or(own.Summary, other.Summary)
	own.Usage = cmp.Or(own.Usage, other.Usage)
	if len(own.Aliases) == 0 {
		own.Aliases = other.Aliases
	}
	if len(own.FullHelp) == 0 {
		own.FullHelp = other.FullHelp
	}
	for _, pointer := range other.MoreHelp {
		if !slices.ContainsFunc(own.MoreHelp, pointer.Equal) {
			own.MoreHelp = append(own.MoreHelp, pointer)
		}
	}
	if len(own.Positionals) == 0 && len(other.Positionals) > 0 {
		own.Positionals = other.Positionals
		m.credit(finding, "the operands")
	}
}

func (m *Merged) addOptions(finding Finding) {
	// Only earlier findings are looked up: one page may list a flag twice, with different values.
	places := map[string]int{}
	negations := map[string]bool{}
	for i, option := range slices.Backward(m.Command.Options) {
		for _, name := range option.Names {
			places[name] = i
		}
		negations[option.Negation] = true
	}
	m.Command.Options = slices.Grow(m.Command.Options, len(finding.Command.Options))
	for _, option := range finding.Command.Options {
		var matches []int
		var unknown []string
		for _, name := range option.Names {
			if place, known := places[name]; known {
				matches = append(matches, place)
			} else if !negations[name] {
				unknown = append(unknown, name)
			}
		}
		slices.Sort(matches)
		matches = slices.Compact(matches)
		if len(matches) == 0 && len(unknown) > 0 {
			option.Names = unknown
			m.Command.Options = append(m.Command.Options, option)
			m.credit(finding, unknown...)
		}
		for _, place := range matches {
			m.refine(&m.Command.Options[place], option, finding)
		}
		if len(matches) == 1 && len(unknown) > 0 {
			m.addSpellings(matches[0], option, unknown, finding)
			for _, name := range unknown {
				places[name] = matches[0]
			}
		}
	}
}

// addSpellings takes the unknown spellings of an option that shares another with a known one. If the
// two have different long names, they are different flags that disagree about a letter.
func (m *Merged) addSpellings(place int, option spec.Option, unknown []string, finding Finding) {
	own := &m.Command.Options[place]
	isLong := func(name string) bool { return len(name) > 2 }
	isSharedLong := func(name string) bool { return isLong(name) && slices.Contains(own.Names, name) }
	bothLong := slices.ContainsFunc(own.Names, isLong) && slices.ContainsFunc(unknown, isLong)
	sameValue := cmp.Or(own.Value, spec.NoValue) == cmp.Or(option.Value, spec.NoValue)
	if slices.ContainsFunc(option.Names, isSharedLong) || !bothLong && sameValue {
		own.Names = slices.Concat(own.Names, unknown)
	} else {
		m.Doubts.addSynonyms(unknown, own.Names)
		option.Names = unknown
		m.Command.Options = append(m.Command.Options, option)
	}
	m.credit(finding, unknown...)
}

// refine adds to a known option what a losing finding says of it.
func (m *Merged) refine(own *spec.Option, other spec.Option, finding Finding) {
	own.Description = cmp.Or(own.Description, other.Description)
	if own.Negation == "" && other.Negation != "" && own.Value == other.Value && !m.hasFlag(other.Negation) {
		own.Negation = other.Negation
		m.credit(finding, other.Negation)
	}
	if finding.Kind != FromTable || own.Value == other.Value {
		return
	}
	own.Value = other.Value
	own.Join = other.Join
	own.Count = other.Count
	own.Greedy = other.Greedy
	own.Variadic = other.Variadic
	own.Terminator = other.Terminator
	if other.Value == spec.NoValue {
		own.Argument = spec.Argument{Description: own.Description}
	}
	m.credit(finding, "the value of "+own.Names[0])
}

func (m *Merged) hasFlag(name string) bool {
	return slices.ContainsFunc(m.Command.Options, func(o spec.Option) bool { return slices.Contains(o.Names, name) })
}

func (m *Merged) addSubcommands(finding Finding) {
	places := map[string]int{}
	index := func(place int) {
		sub := &m.Command.Subcommands[place]
		places[sub.Name] = place
		for _, alias := range sub.Aliases {
			if _, taken := places[alias]; !taken {
				places[alias] = place
			}
		}
	}
	for place := range m.Command.Subcommands {
		index(place)
	}
	earlier := len(m.Command.Subcommands)
	for _, sub := range finding.Command.Subcommands {
		place, known := places[sub.Name]
		if !known || place >= earlier && m.Command.Subcommands[place].Name != sub.Name {
			m.Command.Subcommands = append(m.Command.Subcommands, sub)
			index(len(m.Command.Subcommands) - 1)
			m.credit(finding, sub.Name)
			continue
		}
		own := &m.Command.Subcommands[place]
		*own = Merge(findingOf(*own), findingOf(sub)).Command
	}
}

// findingOf is for a merge whose origins are not kept.
func findingOf(command spec.Command) Finding {
	var finding Finding
	finding.Command = command
	return finding
}

// size counts what a page lists of a command.
func size(command spec.Command) int { return len(command.Options) + len(command.Subcommands) }
