package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// flag is one spelling as the page writes it, with the value written beside it.
type flag struct {
	name     string
	negation string
	// value is the notation for the value, less the "=" and the brackets of "[=WHEN]".
	value string
	// join is JoinEquals, JoinAttached or JoinSeparate where there is a value.
	join     spec.Join
	optional bool
	repeat   bool
	// separator is the mark before this spelling: ',', '|', '/' or ' '.
	separator byte
	// colon is set where a colon ends the spelling.
	colon bool
}

func isLong(name string) bool  { return at(name, 1) == '-' }
func isShort(name string) bool { return len(name) == 2 }

// isWord reports whether name is a word behind a single dash.
func isWord(name string) bool { return !isLong(name) && !isShort(name) }

// maxName is the longest flag or subcommand that is taken for one.
const maxName = 120

// isSpelling reports whether name can be passed as a flag.
func isSpelling(name string) bool {
	return startsFlag(name) && len(name) <= maxName && consistsOf(name, func(c byte) bool { return c > ' ' && c < 0x7f })
}

// startsFlag reports whether text starts with something that can be a flag.
func startsFlag(text string) bool {
	if at(text, 0) != '-' {
		return false
	}
	c := at(text, 1)
	if c == '-' {
		c = at(text, 2)
		return isAlnum(c) || c == '[' || c == '('
	}
	if isAlnum(c) || c == '#' || c == '[' && startsWith(text[2:], "no") {
		return true
	}
	// A mark counts only on its own, as in "-?".
	return strings.IndexByte("?@.:$%!*_^~/+=", c) >= 0 && !isAlnum(at(text, 2)) && at(text, 2) != c
}

// readFlag reads the spelling that starts word, and returns what is left of the word:
// nothing, or a separator and further spellings.
func readFlag(word string) (f flag, rest string) {
	dashes := word[:1]
	if isLong(word) {
		dashes = word[:2]
	}
	stem, negatable := cutAny(word[len(dashes):], "[no-]", "[no]", "(no-)", "(no)", "[no_]", "[dont-]")
	end := nameEnd(stem)
	f.name = word[:len(dashes)+end]
	if negatable {
		f.name = dashes + stem[:end]
		f.negation = dashes + word[len(dashes)+1:len(word)-len(stem)-1] + stem[:end]
	}
	suffix := stem[end:]
	if shut := optionalLettersEnd(suffix); shut > 0 && isLong(word) {
		end = span(suffix, shut+1, isNameByte)
		f.name += suffix[shut+1 : end]
		suffix = suffix[end:]
	}
	if at(suffix, 0) == '(' && isLower(at(suffix, 1)) && at(suffix, 2) == ')' && isLong(word) {
		suffix = suffix[3:] // An optional last letter, as in "--pot(s)".
	}
	if cut := nextSpelling(suffix); cut >= 0 {
		rest = suffix[cut:]
		suffix = suffix[:cut]
	}
	suffix, f.colon = strings.CutSuffix(suffix, ":")
	f.readSuffix(suffix)
	f.splitGluedValue()
	return f, rest
}

// optionalLettersEnd returns the index of the "]" in the "[u]r" of "--colo[u]r", or 0 for any other suffix.
func optionalLettersEnd(suffix string) int {
	if at(suffix, 0) != '[' {
		return 0
	}
	shut := span(suffix, 1, isLower)
	if shut > 1 && at(suffix, shut) == ']' && isNameByte(at(suffix, shut+1)) {
		return shut
	}
	return 0
}

// repeatsLetter reports whether a suffix doubles a short flag's letter, as the "|vv" of "-v|vv" does.
func repeatsLetter(name, suffix string) bool {
	return isShort(name) && suffix[0] == '|' && at(suffix, 1) == name[1] && at(suffix, 2) == name[1]
}

// nameEnd returns the length of the name that starts stem, which is a flag without its dashes.
func nameEnd(stem string) int {
	if stem != "" && !isAlnum(stem[0]) {
		return span(stem, 1, func(c byte) bool { return c == '#' })
	}
	end := span(stem, 0, isNameByte)
	for at(stem, end) == '.' && isAlnum(at(stem, end+1)) {
		end = span(stem, end+1, isNameByte)
	}
	if strings.HasPrefix(stem[end:], "++") {
		end = span(stem, end+2, isNameByte)
	}
	return end
}

// nextSpelling finds the separator in "=X,--long", "|-b" or a trailing comma.
func nextSpelling(suffix string) int {
	depth := 0
	for i := range len(suffix) {
		switch c := suffix[i]; {
		case isOpener(c):
			depth++
		case isCloser(c):
			depth--
		case depth == 0 && isSeparator(c) && (i == len(suffix)-1 && c != '/' || startsFlag(suffix[i+1:])):
			return i
		}
	}
	return -1
}

func isSeparator(c byte) bool { return c == ',' || c == '|' || c == '/' }

// readSuffix reads what is written against the name: "=FILE", "[=WHEN]", "<n>" or "...".
func (f *flag) readSuffix(suffix string) {
	switch {
	case suffix == "":
	case suffix[0] == '/' && len(f.name) > 2:
		// Siblings that share the dashes, as in "--min/max".
	case suffix == "{false}" || suffix == "{true}":
		// What a switch sets, not a value to give.
	case suffix == "..." || suffix == "*" || suffix == "+" || repeatsLetter(f.name, suffix):
		f.repeat = true
	case suffix[0] == '=':
		f.value = suffix[1:]
		f.join = spec.JoinEquals
		if f.value == "" {
			f.value = "VALUE"
		}
		if isWrapped(f.value, '[') && isCaps(f.value) && !strings.ContainsAny(f.value, "|,") {
			f.value = f.value[1 : len(f.value)-1]
			f.optional = true
		}
	case startsWith(suffix, "[:") && len(f.name) > 1 && isWrapped(suffix, '['):
		// A qualifier that extends the name, not a value.
	case isWrapped(strings.TrimSuffix(suffix, "..."), '['):
		inner, repeat := strings.CutSuffix(suffix, "...")
		f.value = inner[1 : len(inner)-1]
		f.join = spec.JoinAttached
		f.optional = true
		f.repeat = repeat
		if value, ok := strings.CutPrefix(f.value, "="); ok {
			f.value = value
			f.join = spec.JoinEquals
		} else if isLong(f.name) && consistsOf(f.value, isNameByte) && !isCaps(f.value) {
			*f = flag{name: f.name + f.value} // The brackets show an abbreviation.
		}
	case suffix[0] == ',' || suffix[0] == ':' && !isLong(f.name):
		f.name += suffix[:1]
		f.value = suffix[1:]
		f.join = spec.JoinAttached
	case startsWith(suffix, "[=]"):
		f.value = suffix[3:]
		f.join = spec.JoinEquals
	default:
		// A bracket that is still open closes on a later line.
		f.value = suffix
		f.join = spec.JoinAttached
		f.optional = suffix[0] == '[' && !strings.Contains(suffix, "]")
	}
}

// isNotation reports whether the flag stands for a family of flags, as -NUM, --no-OPTION and --<name> do.
func (f *flag) isNotation() bool {
	switch f.name {
	case "-", "--", "-*", "-NUM", "-NUMBER", "-COLUMN", "-SIGNAL", "-WIDTH", "-DIGITS", "-LINES":
		return true
	}
	if stem, negative := strings.CutPrefix(f.name, "--no-"); negative && len(stem) > 4 && isCaps(stem) {
		return true
	}
	first, rest, _ := strings.Cut(strings.TrimLeft(f.name, "-"), "-")
	if len(first) > 4 && isCaps(first) && isLower(at(rest, 0)) {
		return true
	}
	return isLong(f.name) && !isAlnum(at(f.name, 2)) || lastByte(f.name) == '-' && (isLong(f.name) || f.repeat)
}

// splitQuotedValue reads "-ofile  Write to 'file'" as the flag -o, since the description quotes the rest as a value.
func (e *entry) splitQuotedValue() {
	f := &e.flags[0]
	if len(e.flags) > 1 || !isWord(f.name) || f.value != "" && f.join != spec.JoinEquals {
		return
	}
	value := f.name[2:]
	if !containsAny(e.inline, "'"+value+"'", "<"+value+">", `"`+value+`"`) {
		return
	}
	if f.value != "" {
		value += "=" + f.value
	}
	*f = flag{name: f.name[:2], value: value, join: spec.JoinAttached}
}

// splitGluedValue reads "-Idirectory" as the flag -I with its value's name written against it.
func (f *flag) splitGluedValue() {
	if isWord(f.name) && f.value == "" && isUpper(at(f.name, 1)) && len(f.name) > 4 && isValueName(f.name[2:]) {
		f.value = f.name[2:]
		f.name = f.name[:2]
		f.join = spec.JoinAttached
	}
}
