package manpage

import "strings"

type blockKind int

const (
	prose blockKind = iota
	heading
	subheading
	// tag is the term of a list's item. The deeper blocks that follow describe it.
	tag
)

// block is a heading, a term or a paragraph. Its lines stay as they were written until its text
// is asked for, since most of a manual is never needed.
type block struct {
	kind blockKind
	// indent orders the margins of a section's blocks, and has no unit.
	indent int
	lines  []string
}

// document is a manual, from its source or as it was printed.
type document struct {
	blocks []block
	// render returns a block's text, with a line end wherever the page breaks the line.
	// It may stop once it has limit bytes.
	render func(lines []string, style style) string
}

// style says how a block is rendered.
type style struct {
	limit int
	// markValues puts words in italics between angle brackets, as help pages write placeholders.
	markValues bool
}

const (
	maxTitle       = 200
	maxTerm        = 600
	maxDescription = 400
	maxSynopsis    = 8000
)

// text returns the start of a block as one line.
func (d *document) text(b block, limit int) string {
	return oneLine(d.render(b.lines, style{limit: limit}))
}

// term returns a block that is the term of an item. It may have several lines.
func (d *document) term(b block) string {
	return strings.TrimSpace(d.render(b.lines, style{limit: maxTerm, markValues: true}))
}

// section is the blocks under one heading.
type section struct {
	// title is in lower case.
	title  string
	blocks []block
}

func (d *document) sections() []section {
	var sections []section
	start := 0
	for i, b := range d.blocks {
		if b.kind == heading {
			sections = append(sections, section{title: strings.ToLower(d.text(b, maxTitle))})
			start = i + 1
		} else if len(sections) > 0 {
			sections[len(sections)-1].blocks = d.blocks[start : i+1]
		}
	}
	return sections
}

func oneLine(text string) string {
	text = strings.TrimSpace(text)
	if strings.IndexByte(text, '\n') < 0 && strings.IndexByte(text, '\t') < 0 && !strings.Contains(text, "  ") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// at returns a byte of text, or zero outside it.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c) || 'A' <= c && c <= 'Z' }
func isAlnum(c byte) bool  { return isLetter(c) || '0' <= c && c <= '9' }

// isName reports whether text is one word, such as "dry-run".
func isName(text string) bool {
	for i := range len(text) {
		if c := text[i]; !isAlnum(c) && c != '-' && c != '_' {
			return false
		}
	}
	return isAlnum(at(text, 0))
}

func trimLeft(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// cutWord splits text at its first run of blanks.
func cutWord(text string) (word, rest string) {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '\t' {
			return text[:i], trimLeft(text[i:])
		}
	}
	return text, ""
}
