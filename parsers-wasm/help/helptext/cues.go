package helptext

import "strings"

// readCues looks through prose, once, for phrases that introduce choices, a default or repetition.
func (n *notes) readCues(text string) {
	for i := 0; i < len(text); i++ {
		if i > 0 && text[i-1] != ' ' && text[i-1] != '(' {
			continue
		}
		if isQuote(text[i]) && at(text, i-2) == ':' {
			n.readQuotedList(text[:i], text[i:])
		}
		// Two letters rule out most words cheaply.
		switch rest := text[i:]; uint16(text[i]|0x20)<<8 | uint16(at(text, i+1)) {
		case 'm'<<8 | 'u', 'm'<<8 | 'o', 'r'<<8 | 'e', 's'<<8 | 'e':
			n.repeat = n.repeat || saysRepeat(text[:i], rest)
			n.readChoicesAfter(rest, "must be ")
		case 'c'<<8 | 'o':
			n.commaList = n.commaList || startsWithAny(rest, "comma-", "comma ", "commas")
		case 'd'<<8 | 'e':
			if value, ok := cutAny(rest, "default: ", "defaults to ", "default is "); ok && n.defaultValue == "" {
				n.readProseDefault(value)
			}
		case 'o'<<8 | 'n':
			n.readChoicesAfter(rest, "one of the following", "one of", "one or more of", "one or more:")
		case 'i'<<8 | 's':
			if isQuote(at(rest, 3)) {
				n.readChoicesAfter(rest, "is ")
			}
		case 'e'<<8 | 'i':
			n.readChoicesAfter(rest, "either")
		case 'c'<<8 | 'h':
			n.readChoicesAfter(rest, "choices available", "choices are", "choices:", "choose from")
		case 'c'<<8 | 'a', 'm'<<8 | 'a':
			n.readChoicesAfter(rest, "can be ", "may be ")
		case 'v'<<8 | 'a', 'o'<<8 | 'p':
			n.readChoicesAfter(rest, "values are", "values:", "options are", "options:")
			fallthrough
		case 's'<<8 | 'u', 'a'<<8 | 'v', 'a'<<8 | 'l', 'p'<<8 | 'o':
			if label, ok := cutAny(rest, "valid", "supported", "available", "allowed", "possible"); ok {
				if end := span(label, min(1, len(label)), isLetter); at(label, end) == ':' {
					n.readChoicesAfter(label[end:], ":")
				}
			}
		}
	}
}

// saysRepeat reports whether the phrase at the start of rest allows a flag to be given again.
func saysRepeat(before, rest string) bool {
	if startsWith(rest, "multiple ") && containsAny(rest[:min(len(rest), 48)], "flags may", "flags can", "options may", "options can") {
		return true
	}
	if !startsWithAny(rest, "multiple times", "more than once", "several times", "repeatable", "repeated", "repeatedly", "multiple allowed") {
		return false
	}
	before = before[max(0, len(before)-32):]
	if containsAny(before, "not ", "n't ") {
		return false
	}
	if after, ok := cutAny(rest, "repeatable "); ok && isLower(at(after, 0)) && !startsWithAny(after, "option", "flag") {
		return strings.HasSuffix(before, "is ") // Otherwise it describes the noun after it.
	}
	return startsWithAny(rest, "repeatable", "multiple allowed") ||
		containsAny(before, " be ", "pecif", "given", "used", "Use ", "use ", "passed", "option", "flag", "argument")
}

func (n *notes) readProseDefault(text string) {
	w := wordAt(text[:min(len(text), maxDescription)], 0)
	value := strings.TrimRight(w.text, ".,;)")
	ends := value != w.text || w.next == len(text)
	if value != unquote(value) || ends && (isDigit(at(value, 0)) || isChoice(value)) {
		n.setDefault(value)
	}
}

// readQuotedList takes three or more quoted words after a colon for choices, unless they are examples or defaults.
func (n *notes) readQuotedList(before, text string) {
	if n.asides != nil || containsAny(before[max(0, len(before)-16):], "xample", "e.g", "efault", "such as", "like") {
		return
	}
	if list := readProseList(text[:min(len(text), maxDescription)]); len(list) > 2 && !containsAny(strings.Join(list, ""), "/", ".") {
		n.asides = list
	}
}

func (n *notes) readChoicesAfter(text string, cues ...string) {
	const maxTries = 8
	if n.choices != nil || n.listTries == maxTries {
		return
	}
	if list, ok := cutAny(text, cues...); ok {
		n.listTries++
		n.choices = readProseList(strings.TrimLeft(list[:min(len(list), bracketReach)], ": "))
	}
}

// readProseList reads "a, b (the default) or c". It returns nil unless the words are surely a list.
func readProseList(text string) []string {
	if isOpener(at(text, 0)) {
		text = text[1:max(1, closing(text, 0, len(text)))]
	}
	var items []string
	quoted := isQuote(at(text, 0))
	for {
		item, rest := cutItem(text, quoted)
		if item == "" {
			if quoted && len(items) > 1 {
				return items
			}
			return nil
		}
		items = append(items, item)
		if startsWith(rest, " (") {
			if end := closing(rest, 1, len(rest)); end > 0 {
				rest = rest[end+1:]
			}
		}
		var more bool
		if text, more = cutAny(rest, ", or ", ", and ", " or ", " and ", ", ", ",", " | ", "|", "/"); more {
			continue
		}
		ended := rest == "" || strings.IndexByte(".;)]", rest[0]) >= 0 || startsWithAny(rest, " - ", " default")
		if len(items) < 2 || !quoted && !ended {
			return nil
		}
		return items
	}
}

func cutItem(text string, quoted bool) (item, rest string) {
	if quoted {
		end := span(text, 1, func(c byte) bool { return !isQuote(c) && !isSpace(c) })
		if !isQuote(at(text, 0)) || !isQuote(at(text, end)) {
			return "", text
		}
		return text[1:end], text[end+1:]
	}
	end := span(text, 0, isNameByte)
	for end > 0 && at(text, end) == '.' && isAlnum(at(text, end+1)) {
		end = span(text, end+1, isNameByte)
	}
	if item = text[:end]; item == "etc" || at(item, 0) == '-' {
		return "", text
	}
	return item, text[end:]
}
