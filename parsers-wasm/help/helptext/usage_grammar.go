package helptext

import "strings"

// readFlagGroups takes a line of a synopsis that stands under a heading of options: "[-a] [--cone <n>]".
func (r *reader) readFlagGroups(l line) bool {
	if r.section.kind != optionSection || r.peek(0).indent > l.indent {
		return false
	}
	if !startsWithAny(l.text, "[-", "[ -") || lastByte(l.text) != ']' {
		return false
	}
	if _, description := cutGap(l.text); description != "" {
		return false
	}
	r.addFlagGroup(l.text)
	return true
}

func (r *reader) addFlagGroup(group string) {
	r.usageSize += len(group)
	if r.usageSize <= maxUsage {
		r.flagGroups = append(r.flagGroups, group)
	}
}

// readDefinition takes a rule that spells out a word of the usage: "where MODE := { a | b }".
func (r *reader) readDefinition(l line) bool {
	if len(r.usage) == 0 || len(r.entries) > 0 {
		return false
	}
	name, body, found := strings.Cut(strings.TrimPrefix(l.text, "where "), " := ")
	name = strings.TrimSpace(name)
	if !found || !isCaps(name) {
		return false
	}
	parts := []string{body}
	for below := r.peek(0); below.indent > l.indent && !strings.Contains(below.text, ":="); below = r.peek(0) {
		parts = append(parts, below.text)
		r.next++
	}
	body = squeeze(strings.Join(parts, " "))
	switch {
	case !isWrapped(body, '{'):
	case r.readObjects(name, body):
	case isOptionsWord(name):
		r.addFlagGroup("[" + spellOut(body[1:len(body)-1]) + "]")
	case splitChoices(body[1:len(body)-1], '{') != nil:
		description := "One of " + strings.TrimSpace(body[1:len(body)-1])
		r.operands = append(r.operands, entry{head: head{label: name, inline: description}})
	}
	return true
}

// spellOut turns each abbreviation such as "-v[erbose]" into the whole word.
func spellOut(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if stem, tail, short := strings.Cut(word, "["); short && startsFlag(stem) && lastByte(tail) == ']' {
			words[i] = stem + tail[:len(tail)-1]
		}
	}
	return strings.Join(words, " ")
}
