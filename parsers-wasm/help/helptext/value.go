package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// readValue fills in what the notation beside a flag says about its value. It may set f.optional.
func readValue(o *spec.Option, f *flag, rules *format) {
	o.Value = spec.RequiredValue
	showsDefault := rules.literalDefaults && f.join == spec.JoinEquals && isLiteralDefault(f.value, f.optional)
	if rules.defaultValues || showsDefault {
		readDefaultValue(o, f.value, rules)
		return
	}
	value, dotted := readOptionality(o, f, rules)
	value, dotted = readCount(o, value, dotted, rules)
	if rules == &kong && strings.HasSuffix(value, ",...") {
		o.Repeat = true
	}
	switch {
	case dotted && (rules.dotsRepeat || f.join != spec.JoinSeparate):
		o.Repeat = true
	case dotted:
		o.Variadic = true
	}
	isList := readPlaceholder(&o.Argument, value, rules)
	o.Repeat = o.Repeat || isList
	if o.Variadic && (strings.HasSuffix(f.value, " ;") || strings.HasSuffix(f.value, "{} +")) {
		o.Terminator = ";"
	}
	// These libraries print the same dots for a flag that repeats and for one that takes many words.
	if dotted && o.Value == spec.RequiredValue && (rules == &clap || rules == &picocli) {
		o.Greedy = true
	}
}

// readOptionality decides whether the value may be left out. It returns the notation without the marks
// that say so, and whether "..." followed it.
func readOptionality(o *spec.Option, f *flag, rules *format) (value string, dotted bool) {
	value = f.value
	if rules == &cobra {
		if i := strings.Index(value, "[="); i > 0 {
			value = value[:i]
			f.optional = true
		}
		f.optional = f.optional || value == "count"
	}
	value, dotted = cutDots(value)
	if f.join == spec.JoinSeparate && isWrapped(value, '[') {
		inner := strings.TrimSpace(value[1 : len(value)-1])
		if isListType(inner) {
			value = inner
			o.Repeat = true
		} else if !rules.bracketsRequire && (rules.framework || !strings.Contains(inner, "|")) {
			var dottedInside bool
			value, dottedInside = cutDots(inner)
			dotted = dotted || dottedInside
			f.optional = true
		}
	}
	if f.optional {
		o.Value = spec.OptionalValue
		o.Greedy = f.join == spec.JoinSeparate && !rules.equalsFalse
	}
	return value, dotted
}

// readCount decides how many words the flag takes. It returns the notation for one of them,
// and whether there are dots that the count does not explain.
func readCount(o *spec.Option, value string, dotted bool, rules *format) (string, bool) {
	if rules == &click && dotted && isWrapped(value, '<') {
		// A tuple, which is written "<TEXT INTEGER>...".
		o.Count = min(len(strings.Fields(value)), maxValueWords)
		dotted = false
	}
	first := wordAt(value, 0)
	if first.next < len(value) && !rules.oneValue {
		if count, open := countValues(value); open || count > 1 {
			value = first.text
			o.Variadic = open
			o.Count = count
		}
	}
	if inner, found := strings.CutSuffix(value, "...>"); found && !strings.Contains(inner, ",") {
		value = inner + ">"
		dotted = true
	}
	if dotted || o.Variadic || o.Count < 2 {
		o.Count = 0
	}
	return value, dotted
}

// cutDots removes a trailing "..." that stands for more of the same.
func cutDots(value string) (string, bool) {
	rest, dotted := strings.CutSuffix(value, "...")
	if !dotted || rest == "" || isSeparator(lastByte(rest)) {
		return value, false
	}
	return strings.TrimRight(rest, " "), true
}

// countValues counts the words that a notation such as "NAME VALUE" asks for.
// The count is open for "X [X ...]", and for a command that runs up to a ";".
func countValues(value string) (count int, open bool) {
	phrase := false
	for start := skipSpace(value, 0); start < len(value); {
		w := wordAt(value, start)
		start = w.next
		switch {
		case w.text == ";" || w.text == "+" || count > 0 && strings.HasSuffix(w.text, "...]") && !startsWith(w.text, "[,"):
			return count, true
		case w.text == "|" || count == maxValueWords:
			return 1, false
		case w.text[0] == '[' || w.text == "{}":
		case w.text[0] == '(' || lastByte(w.text) == ',':
			return 1, false
		default:
			count++
			phrase = phrase || !isPlaceholder(w.text) && len(w.text) > 1 && strings.Count(value, w.text) == 1
		}
	}
	if phrase {
		return 1, false
	}
	return count, false
}

// isLiteralDefault tells `--cone=6`, `--clay="red"` and `--fan[=true]` from a flag with a placeholder.
func isLiteralDefault(value string, optional bool) bool {
	if optional {
		return value == "true" || value == "false"
	}
	return isDigit(at(value, 0)) || at(value, 0) == '"'
}

// readDefaultValue reads the notation "--name=default", where only the default hints at the type.
func readDefaultValue(o *spec.Option, value string, rules *format) {
	switch value {
	case "true", "false":
		o.Value = spec.NoValue
	case "[]":
		o.Repeat = true
		return
	}
	if rules.defaultValues && consistsOf(strings.TrimPrefix(value, "-"), isDigit) {
		o.Type = spec.Number
	}
	if value != "false" {
		o.Default = unquote(value)
	}
}

// readPlaceholder sets the name, type and choices of a value, and reports whether its type is a list.
func readPlaceholder(a *spec.Argument, value string, rules *format) (list bool) {
	bracket := at(value, 0)
	if isOpener(bracket) && isWrapped(value, bracket) {
		value = value[1 : len(value)-1]
	}
	a.Placeholder = unquote(value)
	if choices := splitChoices(value, bracket); len(choices) > 1 || len(choices) == 1 && rules == &argparse {
		a.Choices = choices
		a.Placeholder = ""
		a.Exhaustive = rules == &argparse && bracket == '{' || rules == &click && bracket == '['
		return false
	}
	if name, typeName, typed := strings.Cut(value, "::"); typed {
		a.Placeholder = name
		value = typeName
	}
	a.Type = valueType(value, rules)
	if !rules.typeNames {
		return false
	}
	return value == "list" || value == "map" || value == "strings" || value == "ints" || value == "uints" ||
		strings.HasSuffix(value, "Array") || strings.HasSuffix(value, "Slice") || strings.HasPrefix(value, "stringTo")
}

// valueType trusts only the names of types: a placeholder such as NUM may also take "10M" or "auto".
func valueType(name string, rules *format) spec.Type {
	switch name {
	case "+int", "Int":
		return spec.Integer
	case "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64",
		"INTEGER", "INTEGER RANGE", "int range":
		if rules.typeNames {
			return spec.Integer
		}
	case "float", "float32", "float64", "FLOAT", "FLOAT RANGE", "float range":
		if rules.typeNames {
			return spec.Number
		}
	}
	return spec.Text
}

func isGoType(name string) bool {
	switch name {
	case "string", "strings", "stringArray", "stringToString", "duration", "int", "int32", "int64", "uint", "list":
		return true
	}
	return false
}

// isListType reports whether "[name]" is a list of a type, not an optional value.
func isListType(name string) bool {
	if _, typeName, typed := strings.Cut(name, "::"); typed {
		name = typeName
	}
	return name == "String" || name == "Int" || name == "Number" || name == "Object"
}

// splitChoices reads "a|b" or, in braces, "a,b". Alternative placeholders such as "FILE|DIR" are not choices.
func splitChoices(value string, bracket byte) []string {
	separator := "|"
	if bracket == '{' && !strings.Contains(value, "|") {
		separator = ","
	} else if !strings.Contains(value, "|") {
		return nil
	}
	choices := strings.Split(value, separator)
	for i, choice := range choices {
		choices[i] = unquote(strings.TrimSpace(choice))
		if !isChoice(choices[i]) {
			return nil
		}
	}
	if bracket == '{' {
		return choices
	}
	// Outside braces, "FILE|-" and "<name|url>" list kinds of value, not values.
	if slices.Contains(choices, "-") {
		return nil
	}
	if bracket != '[' && len(choices) < 6 && slices.ContainsFunc(choices, isValueName) {
		return nil
	}
	return choices
}

func isChoice(s string) bool {
	return s != "..." && consistsOf(s, isChoiceByte)
}

func isChoiceByte(c byte) bool {
	return isNameByte(c) || c == '.' || c == '+' || c == '/' || c == ':'
}

// isValueName reports whether a word names a kind of value, not a value.
func isValueName(s string) bool {
	switch strings.ToLower(s) {
	case "file", "filename", "dir", "directory", "path", "name", "number", "num", "string", "url", "format", "data",
		"level", "n":
		return true
	}
	return false
}
