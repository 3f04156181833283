package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// readGridRow takes a line of several terse entries: "-a all pots   -c c  cone c   -q be quiet".
func (r *reader) readGridRow(l line) bool {
	first := firstWord(l.text)
	if !isGridFlag(first) || at(l.text, len(first)) != ' ' {
		return false
	}
	gapFollows := isSpace(at(l.text, len(first)+1))
	if gapFollows && !startsWith(first, "+") {
		return false
	}
	var cells []string
	start := 0
	for i := 2; i < len(l.text); i++ {
		if c := l.text[i]; (c == '-' || c == '+') && l.text[i-2:i] == "  " && isGridFlag(firstWord(l.text[i:])) {
			cells = append(cells, strings.TrimSpace(l.text[start:i]))
			start = i
		}
	}
	if cells == nil {
		return false
	}
	afterFlag := cells[0][len(first):]
	if isPlaceholder(strings.TrimSpace(afterFlag)) && !strings.Contains(afterFlag[1:], " ") {
		return false // "-c CONE  --cone CONE" spells one option twice.
	}
	for _, cell := range append(cells, l.text[start:]) {
		if h := readGridCell(cell); h.flags != nil {
			r.entries = append(r.entries, entry{head: h, indent: l.indent, column: l.indent + 1})
		}
	}
	return true
}

// isGridFlag accepts "-a", "+a", "--", and pairs such as "-?|-h" and "+|-a".
func isGridFlag(word string) bool {
	if before, after, paired := strings.Cut(word, "|"); paired && len(before) <= 2 {
		word = after
	}
	return len(word) == 2 && (word[0] == '-' || word[0] == '+')
}

// readGridCell reads one entry. So terse a page names a value by one letter, or in brackets.
func readGridCell(cell string) head {
	var h head
	w := wordAt(cell, 0)
	value := wordAt(cell, w.next)
	var f flag
	h.inline = cell[w.next:]
	if len(value.text) == 1 && value.last || isWrapped(value.text, '[') {
		f.value = value.text
		f.join = spec.JoinSeparate
		h.inline = cell[value.next:]
	}
	for f.name = range strings.SplitSeq(w.text, "|") {
		if startsFlag(f.name) {
			h.flags = append(h.flags, f)
		}
	}
	return h
}

// readOperators takes the flags from a line of an expression's grammar: "! TEST   TEST -or TEST".
func (r *reader) readOperators(l line) bool {
	before := len(r.entries)
	for word := range strings.FieldsSeq(l.text) {
		if l.indent > r.section.indent && startsFlag(word) && consistsOf(word, isNameByte) {
			h := head{flags: []flag{{name: word}}}
			r.entries = append(r.entries, entry{head: h, indent: l.indent, heading: r.section.title})
		}
	}
	return len(r.entries) > before
}
