package helptext

import "strings"

// maxIntro is how many lines of prose are searched for a summary.
const maxIntro = 40

// summarise returns the first sentence of the page that says what the command does.
func summarise(p *page) string {
	intro := p.intro[:min(len(p.intro), maxIntro)]
	skipTo := 0
	for k, i := range intro {
		if i < skipTo {
			continue
		}
		text, titled := p.cutTitle(p.lines[i].text)
		if isBoilerplate(text) || p.isBanner(text) {
			if startsWithAny(text, "copyright", "this is free", "this program is free", "mandatory arg") || containsAny(text, "WARRANTY") {
				skipTo = i + p.proseRun(intro[k:])
			}
			continue
		}
		if !titled {
			text, _ = paragraph(text, p.lines[i+1:i+p.proseRun(intro[k:])])
		}
		if text = firstSentence(squeeze(text)); strings.Contains(text, " ") && lastByte(text) != ':' {
			return text
		}
	}
	return ""
}

// proseRun counts the adjacent lines at the start of indexes that make one wrapped passage.
func (p *page) proseRun(indexes []int) int {
	const wrapped = 45
	count := 1
	for count < len(indexes) && indexes[count] == indexes[0]+count {
		above, l := p.lines[indexes[count]-1], p.lines[indexes[count]]
		if len(above.text) < wrapped && !isLower(l.text[0]) {
			break
		}
		count++
	}
	return count
}

// cutTitle removes the name and version from "prog 1.2 - does things [version 1.2]".
func (p *page) cutTitle(text string) (string, bool) {
	for _, mark := range []string{" - ", " -- ", " — ", ": "} {
		name, rest, found := strings.Cut(text, mark)
		if !found || strings.Count(name, " ") > 2 || !strings.Contains(strings.ToLower(name), strings.ToLower(p.program)) {
			continue
		}
		for _, version := range []string{" [version", " - Version", " (version", ", version"} {
			rest, _, _ = strings.Cut(rest, version)
		}
		return rest, mark != ": "
	}
	return text, false
}

func isBoilerplate(text string) bool {
	return !isLetter(at(text, 0)) && !isQuote(at(text, 0)) ||
		startsWithAny(text, "copyright", "error", "warning", "invalid ", "unknown ", "unrecognized ", "unrecognised ", "illegal ",
			"try ", "see ", "use ", "for more ", "report bugs", "written by", "author", "license", "version", "mandatory arg",
			"this is free", "this program is free", "web site", "homepage", "options", "where ", "usage", "or:", "default ",
			"example", "built with", "compiled ") ||
		containsAny(text, "://", "Copyright", "(C)", "(c)", "WARRANTY", "option --", "option '") ||
		strings.Contains(text, "@") && containsAny(text, "<", ".com", ".org")
}

// isBanner reports whether a line is mostly a name and a version number.
func (p *page) isBanner(text string) bool {
	words := strings.Fields(text[:min(len(text), maxHeading)])
	for _, word := range words[:min(len(words), 5)] {
		word = strings.TrimLeft(word, "v(")
		if digits := span(word, 0, isDigit); digits > 0 && at(word, digits) == '.' && isDigit(at(word, digits+1)) {
			return true
		}
	}
	return false
}

func firstSentence(text string) string {
	text = clip(text)
	for i := range len(text) - 2 {
		if text[i] == '.' && text[i+1] == ' ' && !isLower(text[i+2]) && at(text, i-2) != '.' {
			return text[:i+1]
		}
	}
	return text
}
