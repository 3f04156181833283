package manpage

import "strings"

// item is an entry of a list.
type item struct {
	term string
	// head is the block that term was rendered from.
	head block
	// body is the first paragraph that describes it. It has no lines if there is none.
	body block
	// choices are the words that are listed right below body.
	choices []string
	// parent is the term of the item that holds this one, if any does.
	parent string
	// under is the subheading above the item. It has no lines if there is none.
	under block
	// stacked is set where the next item follows at once, and so shares its description.
	stacked bool
}

// items finds the entries of a section's lists.
func (d *document) items(s section) []item {
	type openItem struct {
		term   string
		indent int
	}
	var items []item
	var open []openItem
	var under block
	afterBullet := false
	for i, b := range s.blocks {
		if b.kind == subheading {
			under = b
		}
		for len(open) > 0 && (b.indent <= open[len(open)-1].indent || b.kind == subheading) {
			open = open[:len(open)-1]
		}
		var next block
		if i+1 < len(s.blocks) {
			next = s.blocks[i+1]
		}
		term := d.termOf(b, next)
		if afterBullet && term == "" {
			term = d.bulletedFlag(b)
		}
		afterBullet = b.kind == tag && (term == "" || term == "•")
		if term == "" || afterBullet {
			continue
		}
		found := item{term: term, head: b, under: under}
		found.stacked = b.kind != prose && next.kind == b.kind && next.indent == b.indent
		if next.kind == prose && next.indent >= b.indent {
			found.body = next
			found.choices = bulletedWords(s.blocks[min(i+2, len(s.blocks)):])
		}
		if len(open) > 0 {
			found.parent = open[len(open)-1].term
		}
		items = append(items, found)
		open = append(open, openItem{term, b.indent})
	}
	for i := len(items) - 2; i >= 0; i-- {
		if items[i].stacked {
			items[i].body = items[i+1].body
		}
	}
	return items
}

// bulletedWords returns the list that blocks start with, if each of its items is one word.
func bulletedWords(blocks []block) (words []string) {
	if len(blocks) > 0 && strings.HasSuffix(blocks[0].lines[0], " values:") {
		blocks = blocks[1:]
	}
	for _, b := range blocks {
		if b.kind != prose || !isBulleted(b.lines[0]) {
			break
		}
		word := cutBullet(b.lines[0])
		if len(b.lines) > 1 || !isName(strings.ReplaceAll(word, ".", "")) {
			return nil
		}
		words = append(words, word)
	}
	return words
}

// termOf returns the term that a block is, or "" if it is none. Besides the lists of the macro
// packages, pages use a short paragraph above an indented one, and a subheading for each flag.
func (d *document) termOf(b, next block) string {
	const maxTermLines = 12
	if b.kind == prose && (next.indent <= b.indent || len(b.lines) > maxTermLines || len(b.lines[0]) > maxTerm) {
		return ""
	}
	if b.kind != tag && (!mayStartTerm(b.lines[0]) || isBulleted(b.lines[0])) {
		return ""
	}
	term := d.term(b)
	switch {
	case b.kind == tag:
		return term
	case b.kind == subheading && !startsFlag(term), b.kind == prose && endsSentence(term):
		return ""
	}
	return term
}

// bulletedFlag returns the term of an item that is written as ronn does: a bullet, a flag and a colon.
func (d *document) bulletedFlag(b block) string {
	if len(b.lines) > 1 || !strings.HasSuffix(b.lines[0], ":") {
		return ""
	}
	term := strings.TrimSuffix(d.term(b), ":")
	if !startsFlag(term) {
		return ""
	}
	return term
}

// mayStartTerm spares the rendering of most prose, which starts with a capital.
func mayStartTerm(line string) bool { return !isLetter(at(line, 0)) || isLower(line[0]) }

func endsSentence(text string) bool {
	mark := at(text, len(text)-1)
	return (mark == ':' || mark == '.' && !strings.HasSuffix(text, "..")) && strings.Contains(text, " ")
}

// description returns the first paragraph about an item, cut at a sentence if it is long.
func (d *document) description(it item) string {
	text := d.text(it.body, maxDescription)
	if len(text) < maxDescription {
		return text
	}
	text = text[:maxDescription]
	if end := strings.LastIndex(text, ". "); end > 0 {
		return text[:end+1]
	}
	return text[:strings.LastIndexByte(text, ' ')+1] + "..."
}
