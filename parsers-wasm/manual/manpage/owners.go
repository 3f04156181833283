package manpage

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// namedOwners returns, for each spelling that has an entry, the subcommands that the subheading above it
// names, and those that its description says it is for. A flag that also has an entry for all gets none.
func (d *document) namedOwners(command *spec.Command, sections []section) (headed, described map[string][]string) {
	headed = map[string][]string{}
	described = map[string][]string{}
	var unheaded []string
	for _, s := range sections {
		for _, it := range d.optionItems(s) {
			inHeading := d.headingsSubcommand(command, it.under)
			inDescription := d.describedSubcommands(command, it)
			for _, spelling := range splitSpellings(it.term) {
				word, _ := cutWord(spelling)
				for _, flag := range flagsIn(word) {
					headed[flag] = union(headed[flag], inHeading)
					described[flag] = union(described[flag], inDescription)
					if len(inHeading) == 0 {
						unheaded = append(unheaded, flag)
					}
				}
			}
		}
	}
	for _, flag := range unheaded {
		delete(headed, flag)
	}
	return headed, described
}

// termsAsForms returns the entries of a list of commands, such as "add [--top] <pot>", as forms of a synopsis.
func (d *document) termsAsForms(command *spec.Command, sections []section) (forms []string) {
	for _, s := range sections {
		if !listsCommands(s.title, true) {
			continue
		}
		for _, it := range d.items(s) {
			term := oneLine(it.term)
			if name, _ := cutWord(term); it.parent == "" && command.Subcommand(strings.Trim(name, "<>")) != nil {
				forms = append(forms, command.Name+" "+term)
			}
		}
	}
	return forms
}

func union(names, others []string) []string {
	for _, name := range others {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// headingsSubcommand returns the subcommand of a subheading such as "kiln fire" or "The fire command".
func (d *document) headingsSubcommand(command *spec.Command, heading block) []string {
	words := strings.Fields(d.text(heading, maxTitle))
	var names []string
	isAboutCommand := false
	for _, word := range words {
		word = strings.Trim(word, `"',:`)
		switch lower := strings.ToLower(word); {
		case word == command.Name || lower == "command" || lower == "subcommand":
			isAboutCommand = true
		case command.Subcommand(word) != nil:
			names = append(names, word)
		}
	}
	if !isAboutCommand {
		return nil
	}
	return names
}

// describedSubcommands returns the subcommands that a flag's description sets off as literal words, in
// its first sentence or in one that says "only". Conditions and later sentences name them in passing.
func (d *document) describedSubcommands(command *spec.Command, it item) []string {
	var names []string
	for i, sentence := range strings.Split(d.description(it), ". ") {
		if i > 0 && !strings.Contains(sentence, " only ") || strings.HasPrefix(sentence, "If ") {
			continue
		}
		for word := range strings.FieldsSeq(sentence) {
			word = strings.TrimRight(word, ".,;")
			if command.Subcommand(word) != nil && isSetOff(word, it.body) {
				names = union(names, []string{word})
			}
		}
	}
	return names
}

// isSetOff reports whether a paragraph's source first has a word in bold, or on a line of its own.
func isSetOff(word string, paragraph block) bool {
	for _, line := range paragraph.lines {
		line = strings.ReplaceAll(line, `\-`, "-")
		alone := strings.TrimRight(strings.TrimPrefix(line, ".B "), `\&.,;`)
		if alone == word || containsAny(line, `\fB`+word+`\f`, `B]`+word+`\f`) {
			return true
		}
		if strings.Contains(line, " "+word+" ") {
			return false
		}
	}
	return false
}

// isGroupsManual reports whether a manual's NAME is that of the command above the one that was asked about.
func (d *document) isGroupsManual(name section, program string, path []string) bool {
	if len(path) == 0 || len(name.blocks) == 0 {
		return false
	}
	title, _ := cutWord(d.text(name.blocks[0], maxTitle))
	return title == strings.Join(append([]string{program}, path[:len(path)-1]...), "-")
}

// shownAfter keeps the options that forms show after a subcommand's word.
func shownAfter(word string, forms []string, options []spec.Option) []spec.Option {
	flags := shown{}
	for _, form := range forms {
		_, rest, _ := strings.Cut(form, " "+word+" ")
		for part := range strings.FieldsSeq(rest) {
			for _, flag := range flagsIn(part) {
				flags[flag] = true
			}
		}
	}
	return slices.DeleteFunc(options, func(option spec.Option) bool { return !flags.has(option) })
}
