package discover

import (
	"context"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

const (
	// manualHead is enough of a manual to hold its synopsis.
	manualHead = 12 << 10
	// maxNamingManuals bounds the manuals that are looked into for one command's subcommands.
	maxNamingManuals = 1000
)

// manuals is the source that reads a command's installed manual, and the names of those below it.
func manuals(ctx context.Context, q *Query) []Finding {
	s := q.shelf()
	for _, dir := range s.searched {
		q.DependsOn(dir)
	}
	if len(s.files) == 0 {
		return q.printedManual()
	}
	words := []string{q.Name()}
	for _, arg := range q.FixedArgs {
		if s.file(append(words, arg)) != "" {
			words = append(words, arg)
		}
	}
	// Any other fixed argument may make it another program, as a script's name does.
	if len(q.Path) == 0 && len(words) <= len(q.FixedArgs) {
		return nil
	}
	words = append(words, q.Path...)
	findings := q.ownManual(s, words)
	if len(findings) == 0 && len(q.Path) > 0 {
		findings = q.groupsManual(s, words)
	}
	known := Merge(append([]Finding{findingOf(q.Found)}, findings...)...).Command
	return append(findings, q.namingManuals(ctx, s, words, &known)...)
}

func (q *Query) shelf() shelf {
	return Once(q, "manuals", func() shelf { return findShelf(q.Probes.Path, q.Probes.Policy) })
}

// printedManual reads a manual that a probe printed, and that was passed over for a shorter page.
func (q *Query) printedManual() []Finding {
	for _, text := range q.Pages[:max(len(q.Pages)-1, 0)] {
		if (page{text: text}).isManual() {
			reading := q.Parse(sdk.Request{Kind: sdk.Manual, Input: text})
			return []Finding{{Kind: FromManual, Origin: "the manual that it prints", Reading: reading}}
		}
	}
	return nil
}

// ownManual reads the manual of the command that words name.
func (q *Query) ownManual(s shelf, words []string) []Finding {
	findings := q.wholeManual(s, words)
	for i := range findings {
		command := &findings[i].Command
		command.Options = q.ofThisBuild(command.Options)
		// With flags, a subcommand would count as read. It gets them from groupsManual, beside its help.
		for j := range command.Subcommands {
			command.Subcommands[j].Options = nil
		}
	}
	return findings
}

// groupsManual returns the flags that the manual of a command's group gives to it.
func (q *Query) groupsManual(s shelf, words []string) []Finding {
	last := len(words) - 1
	type group struct {
		findings []Finding
		files    []string
	}
	read := Once(q, "manual of "+strings.Join(words[:last], " "), func() group {
		above := Query{Program: q.Program, reader: q.reader}
		findings := above.wholeManual(s, words[:last])
		return group{findings, above.files}
	})
	for _, file := range read.files {
		q.DependsOn(file)
	}
	for _, finding := range read.findings {
		if sub := finding.Command.Subcommand(words[last]); sub != nil && len(sub.Options) > 0 {
			finding.Command = spec.Command{Name: sub.Name, Options: sub.Options}
			return []Finding{finding}
		}
	}
	return nil
}

// wholeManual returns all that the plugins read in the manual that words name.
func (q *Query) wholeManual(s shelf, words []string) []Finding {
	file := s.file(words)
	if file == "" {
		return nil
	}
	manual := manualText{shelf: s}
	err := manual.add(file)
	for _, part := range manual.files {
		q.DependsOn(part)
	}
	if err != nil {
		q.Log.Warn("a manual is passed over", "file", file, "cause", err)
		return nil
	}
	if q.onlyManualLeft != nil && q.helpRivals(manual.text) {
		q.onlyManualLeft()
	}
	reading := q.readManual(words, manual.text)
	q.Log.Debug("a manual was read", "file", file, "confidence", reading.Confidence,
		"flags", len(reading.Command.Options), "subcommands", len(reading.Command.Subcommands))
	if reading.Confidence == 0 {
		return nil
	}
	return []Finding{{Kind: FromManual, Origin: file, Reading: reading}}
}

// helpRivals reports whether a command has only flags, and its help is at least half as long as its manual.
// Such a manual seldom says more, and takes longer to read than the help did.
func (q *Query) helpRivals(manual []byte) bool {
	isLong := slices.ContainsFunc(q.Pages, func(page string) bool { return 2*len(page) >= len(manual) })
	return isLong && len(q.Found.Options) > 0 && len(q.Found.Subcommands) == 0
}

// namingManuals finds the subcommands that known lacks and that have a manual. A file's name only
// suggests one: a plugin decides, from the start of the manual.
func (q *Query) namingManuals(ctx context.Context, s shelf, words []string, known *spec.Command) []Finding {
	names := slices.DeleteFunc(s.below(words), func(name string) bool {
		return !spec.IsSubcommandName(name) || known.Subcommand(name) != nil
	})
	var findings []Finding
	for _, name := range names[:min(len(names), maxNamingManuals)] {
		below := slices.Concat(words, []string{name})
		file := s.file(below)
		start, err := unpack(file, manualHead)
		if err != nil || !standsAlone(name, string(start)) || ctx.Err() != nil {
			continue
		}
		if reading := q.readManual(below, start); reading.Confidence > 0 {
			finding := Finding{Kind: FromNames, Origin: file}
			finding.Command.Subcommands = []spec.Command{{Name: name, Summary: reading.Command.Summary}}
			findings = append(findings, finding)
		}
	}
	return findings
}

// standsAlone reports whether a manual has name other than as the end of its own, as that of
// `gh pr list` does not have "pr-list". It spares the plugins most manuals of deeper commands.
func standsAlone(name, manual string) bool {
	manual = strings.ReplaceAll(manual, `\-`, "-")
	return strings.Count(manual, name) > strings.Count(manual, "-"+name)
}

func (q *Query) readManual(words []string, source []byte) plugins.Reading {
	return q.reader.parse(sdk.Request{Kind: sdk.Manual, Name: words[0], Path: words[1:], Input: Clean(source)})
}

// readPage has the plugins read what a probe printed. A manual is put to them as one. It is help
// too, for a user's plugin that knows only that kind, and for a layout that no plugin takes as a manual.
func (q *Query) readPage(got page) plugins.Reading {
	var asManual plugins.Reading
	if got.isManual() {
		asManual = q.Parse(sdk.Request{Kind: sdk.Manual, Input: got.text})
	}
	if q.takesTrailingHelp() {
		asManual.Command.FullHelp = trailingHelp
	}
	// A subcommand with a form and no flags is understood too: read as help, its group's manual would give it all.
	understood := size(asManual.Command) > 0 || len(q.Path) > 0 && asManual.Command.Usage != ""
	if understood && !slices.ContainsFunc(q.Plugins, isUsers) {
		return asManual
	}
	asHelp := q.Parse(sdk.Request{Kind: sdk.Help, Input: got.text})
	usersWins := asHelp.Plugin != plugins.BuiltinHelp.Name && asHelp.Confidence >= asManual.Confidence
	if understood && !usersWins {
		return asManual
	}
	return asHelp
}

func isUsers(plugin plugins.Plugin) bool { return !plugin.IsBuiltin() }

// manualPlugins returns the plugins that are asked about manuals.
func (p Program) manualPlugins() []plugins.Plugin {
	users := slices.DeleteFunc(slices.Clone(p.Plugins), plugins.Plugin.IsBuiltin)
	return append(users, plugins.BuiltinManual.CompiledWhenItPays(p.CacheDir))
}

// trailingHelp is the FullHelp of a program that is asked as `program SUBCOMMAND help`.
var trailingHelp = []string{"help"}

func (q *Query) takesTrailingHelp() bool {
	return len(q.Above) > 0 && slices.Equal(q.Above[0].FullHelp, trailingHelp)
}
