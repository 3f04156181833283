package manpage

import (
	"slices"
	"strings"
)

// synopsis returns the forms of a synopsis, each on one line.
func (d *document) synopsis(s section, program string, path []string) []string {
	var text strings.Builder
	for _, b := range s.blocks {
		if text.Len() < maxSynopsis && b.kind != subheading {
			text.WriteString(d.render(b.lines, style{limit: maxSynopsis, markValues: true}) + "\n")
		}
	}
	var forms []string
	for line := range strings.Lines(text.String()) {
		words := strings.Fields(line)
		for i, word := range words {
			// Some pages set the command itself in italics, like a placeholder.
			name := strings.Trim(word, "<>")
			if i == 0 && name == program || 0 < i && i <= len(path) && name == path[i-1] {
				words[i] = name
			}
		}
		line = strings.Join(words, " ")
		switch {
		case line == "":
		case len(forms) == 0 || words[0] == program || isName(words[0]) && len(words) > 1 && words[1][0] == '[':
			forms = append(forms, line)
		default:
			forms[len(forms)-1] += " " + line
		}
	}
	return forms
}

// invokes reports whether a form runs the subcommand: the program and then the path, with nothing
// between them but options.
func invokes(form, program string, path []string) bool {
	words := plainWords(form)
	start := slices.Index(words, program)
	return start >= 0 && len(words) > start+len(path) && slices.Equal(words[start+1:start+1+len(path)], path)
}

// plainWords returns the words of a form that stand outside square brackets.
func plainWords(form string) []string {
	var words []string
	depth := 0
	for word := range strings.FieldsSeq(form) {
		if depth <= 0 && word[0] != '[' {
			words = append(words, word)
		}
		depth += strings.Count(word, "[") - strings.Count(word, "]")
	}
	return words
}

// takesCommand reports whether a form has a place for a subcommand.
func takesCommand(form string) bool {
	words := strings.Fields(strings.ToLower(form))
	for i := 1; i < len(words); i++ {
		before := strings.TrimLeft(words[i-1], "[")
		isValue := startsFlag(before) && !strings.HasSuffix(before, "]")
		switch strings.Trim(words[i], "[]<>{}.") {
		case "command", "subcommand", "sub-command":
			if !isValue {
				return true
			}
		}
	}
	return false
}

// showsTrailingHelp reports whether a synopsis says to ask for a subcommand's help as "program COMMAND help".
func showsTrailingHelp(form, program string) bool {
	return containsAny(strings.ToLower(form), program+" command help", program+" <command> help")
}
