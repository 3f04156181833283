package manpage

import (
	"slices"
	"strings"
)

func startsFlag(text string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "-")
	return name != text && (isAlnum(at(name, 0)) || strings.IndexByte("[<?#@", at(name, 0)) >= 0)
}

func isLong(spelling string) bool { return strings.HasPrefix(spelling, "--") }

// isAside reports whether a section's flags, if it has any, are another program's or another version's.
func isAside(title string) bool {
	return title == "name" || title == "files" || containsAny(title,
		"synopsis", "example", "see also", "history", "bugs", "compatib", "changes", "removed", "obsolete",
		"unsupported", "environment", "builtin", "built-in", "standards", "notes")
}

// optionItems returns the entries of a section that define the command's own flags.
func (d *document) optionItems(s section) []item {
	if isAside(s.title) || isAboutOtherSystems(s.title) {
		return nil
	}
	items := slices.DeleteFunc(d.items(d.underOwnName(s)), func(it item) bool {
		// Below a flag stand its values, or flags related to it. Below a word stand a subcommand's flags.
		isOwn := it.parent == "" || startsFlag(it.parent) && isLong(it.term)
		return !startsFlag(it.term) || !isOwn
	})
	if s.title == "description" || containsAny(s.title, "option", "flag", "switch", "argument", "parameter") {
		return items
	}
	// Under any other title, single dashes may be the syntax of something else.
	long := 0
	for _, it := range items {
		if strings.Contains(it.term, "--") {
			long++
		}
	}
	if 2*long <= len(items) {
		return nil
	}
	return items
}

// writeOptions lists a section's flags as a help page would.
func (d *document) writeOptions(page *strings.Builder, s section, isSubcommand bool) {
	items := d.optionItems(s)
	if len(items) == 0 {
		return
	}
	if isSubcommand && (s.title == "global options" || strings.Contains(s.title, "inherited")) {
		page.WriteString("\nInherited options:\n")
	} else {
		page.WriteString("\nOptions:\n")
	}
	for _, it := range items {
		description := d.description(it)
		if startsFlag(description) {
			description = "Note: " + description // so that it is not taken for the next entry
		}
		if len(it.choices) > 1 && strings.HasSuffix(it.term, "(string)") {
			description += " [possible values: " + strings.Join(it.choices, ", ") + "]"
		}
		for _, spellings := range groupSpellings(splitSpellings(it.term)) {
			page.WriteString("  " + strings.Join(spellings, ", ") + "\n          " + description + "\n\n")
		}
	}
}

// splitSpellings returns the flags of a term, each with the notation of its value.
func splitSpellings(term string) []string {
	var spellings []string
	for line := range strings.Lines(term) {
		line = oneLine(line)
		for startsFlag(line) {
			var spelling string
			spelling, line = cutSpelling(line)
			if at(strings.TrimLeft(spelling, "-"), 0) != '<' && !isExample(spelling) {
				spellings = append(spellings, withoutDefault(withMarkedValues(spelling)))
			}
		}
	}
	return spellings
}

// isExample reports whether a long flag is shown with a value that starts with a dash, as in "--glaze -matt".
func isExample(spelling string) bool {
	name, rest := cutWord(spelling)
	value, _ := cutWord(rest)
	return isLong(name) && startsFlag(value) && !isLong(value) && len(value) > 2 && value != name[1:]
}

func cutSpelling(text string) (spelling, rest string) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[', '(', '{', '<':
			depth++
		case ']', ')', '}', '>':
			depth--
		case ',', '|':
			rest = trimLeft(text[i+1:])
			if depth <= 0 && (rest == "" || startsFlag(rest)) {
				return strings.TrimSpace(text[:i]), rest
			}
		case ' ':
			word, after := cutWord(text[i+1:])
			if depth <= 0 && (word == "/" || word == "or" || word == "and") && startsFlag(after) {
				return text[:i], after
			}
		}
	}
	return text, ""
}

// withMarkedValues marks two plain words after a flag as its values. More are a phrase.
func withMarkedValues(spelling string) string {
	name, values := cutWord(spelling)
	first, second := cutWord(values)
	if !isName(first) || !isName(second) || strings.Contains(name, "=") {
		return spelling
	}
	return name + " <" + first + "> <" + second + ">"
}

// withoutDefault rewrites cobra's notation, which shows a flag's default where its value would stand.
func withoutDefault(spelling string) string {
	name, value, _ := strings.Cut(spelling, "=")
	switch {
	case value == "false" || value == "true":
		return name
	case strings.HasSuffix(name, "[") && (value == "false]" || value == "true]"):
		return strings.TrimSuffix(name, "[")
	case value == "[]" || at(value, 0) == '"' && strings.Count(value, `"`) == 2 && !strings.HasSuffix(name, "["):
		return name + "=<value>"
	}
	return spelling
}

// groupSpellings parts the spellings of a term into flags. Manuals describe related flags together,
// as in "--ours, --theirs", so spellings are one flag only where a letter stands beside a long name.
func groupSpellings(spellings []string) [][]string {
	var groups [][]string
	for len(spellings) > 0 {
		size := groupSize(spellings)
		groups = append(groups, spellings[:size])
		spellings = spellings[size:]
	}
	return groups
}

// groupSize counts the spellings of the first flag.
func groupSize(spellings []string) int {
	run := func(from int, long bool) int {
		for from < min(len(spellings), maxSpellings) && isLong(spellings[from]) == long {
			from++
		}
		return from
	}
	startsLong := isLong(spellings[0])
	first := run(0, startsLong)
	end := run(first, !startsLong)
	if end == first {
		return 1
	}
	// A letter beside "--[no-]verify" may be either.
	if slices.ContainsFunc(spellings[:end], func(s string) bool { return strings.HasPrefix(s, "--[no") }) {
		return 1
	}
	return end
}

const maxSpellings = 16
