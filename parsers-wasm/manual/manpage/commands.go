package manpage

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

const maxCommandName = 100

// listsCommands reports whether a section is a list of subcommands. Many programs have commands of
// another sort, typed at a prompt, so most titles count only if the synopsis has a place for one.
func listsCommands(title string, hasPlace bool) bool {
	switch title {
	case "available commands", "available services", "available subcommands", "subcommands":
		return true
	case "commands", "groups":
		return hasPlace
	}
	return false
}

// commands returns the subcommands that a section lists, as terms or behind bullets.
// prefix is how the name of a subcommand's own manual starts.
func (d *document) commands(s section, prefix string) []spec.Command {
	var commands []spec.Command
	add := func(name, summary string) {
		if isName(name) && isLower(name[0]) && len(name) <= maxCommandName {
			commands = append(commands, spec.Command{Name: name, Summary: summary})
		}
	}
	for _, it := range d.items(s) {
		if it.parent != "" {
			continue
		}
		if startsFlag(it.term) {
			return nil // Beside flags, a word is as likely a value or a keyword.
		}
		name, _ := cutWord(d.text(it.head, maxTerm))
		name = strings.TrimSuffix(name, ",")
		if manual, _, refers := strings.Cut(name, "("); refers {
			name = strings.TrimPrefix(manual, prefix)
			if name == manual {
				continue
			}
		}
		if name+"-" != prefix {
			add(name, firstSentence(d.description(it)))
		}
	}
	for _, b := range s.blocks {
		if b.kind == prose && isBulleted(b.lines[0]) {
			add(cutBullet(d.text(b, maxCommandName)), "")
		}
	}
	return commands
}

// shownIn keeps the commands that a synopsis has as words.
func shownIn(forms []string, commands []spec.Command) []spec.Command {
	shown := map[string]bool{}
	for _, form := range forms {
		for _, word := range plainWords(form) {
			shown[strings.Trim(word, "<>(){}")] = true
		}
	}
	return slices.DeleteFunc(commands, func(c spec.Command) bool { return !shown[c.Name] })
}

// chosenIn keeps the commands that a synopsis offers as a choice of literal words: "{load pot | fire | cool}".
// Fewer than three are more likely an operand's values.
func chosenIn(forms []string, commands []spec.Command) []spec.Command {
	const minChoices = 3
	chosen := map[string]bool{}
	for _, form := range forms {
		_, choice, _ := strings.Cut(form, " {")
		for alternative := range strings.SplitSeq(choice, " | ") {
			word, _ := cutWord(trimLeft(alternative))
			chosen[strings.TrimSuffix(word, "}")] = true
		}
	}
	commands = slices.DeleteFunc(commands, func(c spec.Command) bool { return !chosen[c.Name] })
	if len(commands) < minChoices {
		return nil
	}
	return commands
}

// distinct keeps the first subcommand of each name, within the model's limit.
func distinct(commands []spec.Command) []spec.Command {
	seen := make(map[string]bool, len(commands))
	commands = slices.DeleteFunc(commands, func(c spec.Command) bool {
		repeated := seen[c.Name]
		seen[c.Name] = true
		return repeated
	})
	return commands[:min(len(commands), spec.MaxSubcommands)]
}

func firstSentence(text string) string {
	if end := strings.Index(text, ". "); end > 0 {
		return text[:end+1]
	}
	return text
}
