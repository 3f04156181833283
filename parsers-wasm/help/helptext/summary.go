package helptext

import "strings"

// maxIntro is how many lines of prose are searched for a summary.
const maxIntro = 40

// summarise returns the first sentence of the page that says what the command does.
func summarise(p *page) string {
	intro := p.intro[:min(len(p.intro), maxIntro)]
	for len(intro) > 0 {
		i := intro[0]
		count := p.proseRun(intro)
		text, titled := p.cutTitle(p.lines[i].text)
		if titled || isBanner(text) {
			count = 1
		}
		intro = intro[count:]
		text, _ = paragraph(text, p.lines[i+1:i+count])
		text = firstSentence(trimDecoration(squeeze(text)))
		heading := !titled && lastByte(text) != '.' && i+1 < len(p.lines) && startsFlag(p.lines[i+1].text)
		isFragment := !strings.Contains(text, " ") || lastByte(text) == ':' || lastByte(text) == '-'
		if heading || isFragment || isBoilerplate(text) || isBanner(text) {
			continue
		}
		if p.isDetail(text) {
			break
		}
		return text
	}
	return ""
}

// trimDecoration removes a leading emoji and a trailing address.
func trimDecoration(text string) string {
	if emoji, rest, _ := strings.Cut(text, " "); at(emoji, 0) >= 0xe2 && len(emoji) <= 8 {
		text = rest
	}
	for _, mark := range []string{" - http", " <http", " (http"} {
		text, _, _ = strings.Cut(text, mark)
	}
	return text
}

// isDetail reports whether a sentence is about the arguments, which shows that the page has no summary.
func (p *page) isDetail(text string) bool {
	subject := strings.Trim(firstWord(text), "[]<>'")
	if len(p.usage) > 0 && len(subject) > 2 && !strings.EqualFold(subject, p.program) {
		_, operands := cutPath(p.usage[0])
		if containsAny(text, subject+" is ", subject+" may ", subject+" can ") && strings.Contains(operands, subject) {
			return true
		}
	}
	return startsWithAny(text, detailOpenings...)
}

// proseRun counts the adjacent lines at the start of indexes that make one wrapped passage.
func (p *page) proseRun(indexes []int) int {
	const wrapped = 45
	count := 1
	for count < len(indexes) && indexes[count] == indexes[0]+count {
		above := p.lines[indexes[count]-1]
		l := p.lines[indexes[count]]
		if len(above.text) < wrapped && !isLower(l.text[0]) {
			break
		}
		count++
	}
	return count
}

// cutTitle removes the name and version from "prog 1.2 - does things [version 1.2]".
func (p *page) cutTitle(text string) (string, bool) {
	if rest, labelled := cutAny(text, "about: ", "description: "); labelled {
		return rest, false
	}
	for _, mark := range []string{" - ", " -- ", " — ", ": "} {
		name, rest, found := strings.Cut(text, mark)
		if !found || strings.Count(name, " ") > 2 || !p.isNamed(name) {
			continue
		}
		for _, version := range []string{" [version", " - Version", " (version", ", version"} {
			rest, _, _ = strings.Cut(rest, version)
		}
		return rest, mark != ": "
	}
	return text, false
}

// isNamed reports whether a title names the program, or the subcommand that the usage shows.
func (p *page) isNamed(title string) bool {
	return strings.Contains(strings.ToLower(title), strings.ToLower(p.program)) ||
		len(p.usage) > 0 && isCommandName(title) && strings.Contains(p.usage[0], " "+title+" ")
}

// isBoilerplate reports whether text is a credit, a complaint or a piece of syntax.
func isBoilerplate(text string) bool {
	startsLikeProse := (isLetter(at(text, 0)) || isLetter(at(text, 1))) && !isOpener(text[0]) && text[0] != '-'
	if !startsLikeProse || strings.HasSuffix(text, "(1)") {
		return true
	}
	if startsWithAny(text, boilerplateOpenings...) || containsAny(text, boilerplateMarks...) {
		return true
	}
	return strings.Contains(text, "@") && containsAny(text, "<", ".com", ".org") // a mail address
}

// The words that show a sentence not to be a summary.
var (
	detailOpenings = []string{
		"by default", "default ", "defaults ", "the default", "to ", "if ", "when ", "note", "arguments ", "given ",
		"the '",
	}
	boilerplateOpenings = []string{
		// Complaints.
		"error", "warn", "invalid ", "unknown ", "unrecognized ", "unrecognised ", "illegal ",
		// Pointers to more.
		"run \"", "run '", "try ", "see ", "use -", "use '", "use \"", "use `", "for more ", "report bugs",
		"web site", "homepage",
		// Credits and licences.
		"copyright", "written by", "maintained by", "original author", "by the ", "author", "license", "version",
		"this is free", "you should have received", "this program is free", "built with", "compiled ",
		// Parts of the usage.
		"or ", "or:", "mandatory arg", "options", "where ", "usage", "example",
	}
	boilerplateMarks = []string{
		"://", "www.", "Copyright", "(C)", "(c)", "WARRANTY", "NO warranty", " | ", " [-", " [<",
		"option --", "option '",
	}
)

// isBanner reports whether a line is mostly a name and a version number.
func isBanner(text string) bool {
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
