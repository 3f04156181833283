package csource

// span is a run of tokens. Reading past either end gives empty tokens.
type span []token

func (s span) at(i int) token {
	if i < 0 || i >= len(s) {
		return token{}
	}
	return s[i]
}

func (s span) is(i int, text string) bool { return i >= 0 && i < len(s) && s[i].text == text }

// after returns the index that follows token i, or the whole group that it opens.
func (s span) after(i int) int { return min(i+1+int(s.at(i).inner), len(s)) }

// inside returns the contents of the group that token i opens.
func (s span) inside(i int) span {
	if end := s.after(i) - 1; end > i {
		return s[i+1 : end]
	}
	return nil
}

// isGroup reports whether s is one pair of the given bracket, with its contents.
func (s span) isGroup(bracket string) bool { return s.is(0, bracket) && s.after(0) == len(s) }

// find returns the index of the first of the two texts outside brackets, or len(s).
func (s span) find(text, other string) (i int) {
	for i < len(s) && s[i].text != text && s[i].text != other {
		i = s.after(i)
	}
	return i
}

// items splits s at its commas.
func (s span) items() (items []span) {
	for len(s) > 0 {
		end := s.find(",", ",")
		items = append(items, s[:end])
		s = s[min(end+1, len(s)):]
	}
	return items
}

// item returns nil for an argument that is not there.
func item(items []span, i int) span {
	if i < len(items) {
		return items[i]
	}
	return nil
}

// afterTemplate returns the index after the arguments of a template, whose "<" is token i.
func (s span) afterTemplate(i int) (end int, ok bool) {
	const longest = 64
	depth := 0
	for range longest {
		if i >= len(s) {
			break
		}
		switch s[i].text {
		case "<":
			depth++
		case ">", ">>":
			depth -= len(s[i].text)
			if depth <= 0 {
				return i + 1, true
			}
		case ";", "{", "}", ")", "]":
			return 0, false
		}
		i = s.after(i)
	}
	return 0, false
}
