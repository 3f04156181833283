package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// markPlaces records what the page says of where its flags must stand.
func (t *table) markPlaces(p *page, forms synopsis, command *spec.Command) {
	if command.OperandsFirst {
		t.markExpression(p)
		return
	}
	for _, form := range forms {
		if !t.rules.framework {
			t.markLeading(form)
		}
		t.markBeforeArguments(form)
	}
	command.OptionsFirst = len(command.Subcommands) == 0 && slices.ContainsFunc(forms, passesArguments)
	if len(command.Subcommands) == 0 {
		t.markCommandFlags(p)
	}
	for i := range t.options {
		t.markByDescription(&t.options[i])
	}
	t.markFilters()
	t.markScripts()
	t.markOverrides(p)
}

// optionOf returns the option that has the spelling, or nil.
func (t *table) optionOf(name string) *spec.Option {
	if i, known := t.index[name]; known {
		return &t.options[i]
	}
	return nil
}

// markExpression gives roles by the headings of a page that lists actions.
func (t *table) markExpression(p *page) {
	hasHeading := func(word string) bool {
		return slices.ContainsFunc(p.entries, func(e entry) bool { return startsWith(e.heading, word) })
	}
	if !hasHeading("actions") && !hasHeading("operators") {
		return
	}
	listsTests := hasHeading("tests")
	// A flag that is listed twice keeps the role of its first entry.
	for _, e := range slices.Backward(p.entries) {
		for _, f := range e.flags {
			if o := t.optionOf(f.name); o != nil {
				o.Role = expressionRole(o, e.heading, listsTests)
			}
		}
	}
}

func expressionRole(o *spec.Option, heading string, listsTests bool) spec.Role {
	name := strings.TrimLeft(o.Names[0], "-")
	switch {
	case startsWith(heading, "operators"), isExpression(o.Placeholder):
		return spec.Operator
	case startsWith(heading, "tests"):
		return ""
	case !startsWith(heading, "actions"):
		return spec.Setting
	case strings.Contains(name, "print") || name == "ls" || name == "fls":
		return spec.Output
	case listsTests || o.Terminator != "" || startsWithAny(name, "exec", "ok", "delete", "prune", "quit"):
		return spec.Action
	}
	return "" // The page lists its tests among the actions.
}

func isOptionsTerm(t term) bool {
	if t.name != "" {
		return isWord(t.name) && isOptionsWord(t.name[1:])
	}
	return isOptionsWord(strings.Trim(t.value, "<>"))
}

// isArgumentsTerm reports whether a term stands for words that are handed on, as "[ARG]..." does.
func isArgumentsTerm(t term) bool {
	name := strings.TrimSuffix(strings.ToLower(strings.Trim(t.value, "<>. ")), "s")
	name = name[strings.LastIndexAny(name, "-_ ")+1:]
	return t.name == "" && (name == "arg" || name == "argument")
}

// passesArguments reports whether a form ends in something to run and its arguments: "COMMAND [ARG]...".
func passesArguments(form []term) bool {
	if len(form) < 2 || !isArgumentsTerm(form[len(form)-1]) {
		return false
	}
	runs := form[len(form)-2]
	operand := strings.ToLower(runs.value)
	return runs.name == "" && containsAny(operand, "command", "cmd", "prog", "script", "class", "exec")
}

// markLeading marks the flags that a form shows before the place of the others: "-i INPUT [output options]".
func (t *table) markLeading(form []term) {
	optionsFollow := false
	for _, term := range slices.Backward(form) {
		if o := t.optionOf(term.name); o != nil && optionsFollow {
			o.Leading = true
		}
		optionsFollow = optionsFollow || isOptionsTerm(term)
	}
}

// markBeforeArguments marks the flags that name what is run: "[options] (-c CODE | -m MODULE) [ARG]...".
func (t *table) markBeforeArguments(form []term) {
	if len(form) < 3 || !isOptionsTerm(form[0]) || !isArgumentsTerm(form[len(form)-1]) {
		return
	}
	between := form[1 : len(form)-1]
	isChoice := len(between) > 1 || between[0].loose
	if !isChoice || slices.ContainsFunc(between[1:], func(t term) bool { return !t.synonym }) {
		return
	}
	for _, term := range between {
		if o := t.optionOf(term.name); o != nil && term.value != "" {
			o.Role = spec.Last
		}
	}
}

// markCommandFlags reads flags that are listed as the program's commands. Their values are really its operands.
func (t *table) markCommandFlags(p *page) {
	for i := range p.entries {
		e := &p.entries[i]
		f := e.flags[len(e.flags)-1]
		o := t.optionOf(f.name)
		if e.heading != "commands" || f.join != spec.JoinSeparate || o == nil || o.Value == spec.NoValue {
			continue
		}
		o.Role = spec.Last
		o.Join = spec.JoinSeparate
		if strings.Contains(f.value, "...") {
			o.Variadic = true
			o.Repeat = false
		}
	}
}

func (t *table) markByDescription(o *spec.Option) {
	if o.Value == spec.NoValue || o.Role != "" {
		return
	}
	name := strings.TrimLeft(mainName(o), "-")
	isCommand := isCommandWord(strings.ToLower(o.Placeholder))
	switch {
	case o.Terminator != "":
	case isCommand && (o.Greedy && o.Repeat && startsWith(name, "exec") || o.Variadic && !t.rules.framework):
		o.Role = spec.Rest
		o.Variadic = true
		o.Greedy = false
		o.Repeat = false
	case containsAny(o.Description, "terminates option", "ends option", "ends the option", "must be the last option"),
		strings.Contains(o.Description, "into separate arguments"),
		isCommand && name == "c":
		o.Role = spec.Last
	case name == "files-from" || name == "add-file":
		o.Role = spec.Last // It stands for operands, to which only earlier flags may apply.
	case t.rules == &clap && o.Greedy && o.Value == spec.RequiredValue:
		o.Join = spec.JoinEquals // After "=", this library takes no further word.
		o.Greedy = false
	}
}

// saysListFollows reports whether a description is like "exclude the following names".
func saysListFollows(description string) bool {
	return startsWithAny(description, "exclude ", "include ") &&
		containsAny(description, "following names", "following files", "following patterns", "files that follow")
}

// markFilters finds rules that override each other by their order: those of a page on which
// including only takes back an exclusion. Programs differ on whether the first or the last rule wins.
func (t *table) markFilters() {
	isException := func(o spec.Option) bool {
		return o.Value != spec.NoValue && startsWithAny(o.Description, "don't exclude", "do not exclude", "re-include")
	}
	if !slices.ContainsFunc(t.options, isException) {
		return
	}
	includes := t.valuedWhere(func(o *spec.Option) bool { return strings.Contains(mainName(o), "include") })
	excludes := t.valuedWhere(func(o *spec.Option) bool { return strings.Contains(mainName(o), "exclude") })
	filters := t.valuedWhere(func(o *spec.Option) bool { return mainName(o) == "--filter" })
	orderWith(includes, excludes)
	orderWith(filters, slices.Concat(includes, excludes))
}

// markScripts finds flags that each add a piece to one script.
func (t *table) markScripts() {
	pieces := t.valuedWhere(func(o *spec.Option) bool {
		return startsWith(o.Description, "add ") && containsAny(o.Description, "to the commands", "to the script")
	})
	if len(pieces) > 1 {
		orderWith(pieces, pieces)
	}
}

func (t *table) valuedWhere(test func(*spec.Option) bool) []*spec.Option {
	var found []*spec.Option
	for i := range t.options {
		if o := &t.options[i]; o.Value != spec.NoValue && len(found) < spec.MaxOrderedWith/4 && test(o) {
			found = append(found, o)
		}
	}
	return found
}

func orderWith(options, others []*spec.Option) {
	for _, o := range options {
		for _, other := range others {
			if other != o {
				o.OrderedWith = append(o.OrderedWith, mainName(other))
			}
		}
	}
}
