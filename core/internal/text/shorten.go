// Package text shortens, compares and splits what people and models write. Its functions are pure, and
// never cut inside a character.
package text

import (
	"strings"
	"unicode/utf8"
)

// Sentence returns the first sentence of text, within limit bytes.
func Sentence(text string, limit int) string {
	for from := 0; from < min(len(text), limit); {
		i := strings.Index(text[from:], ". ")
		if i < 0 {
			break
		}
		from += i + 1
		word := text[strings.LastIndexAny(text[:from], " (")+1 : from]
		if word != "e.g." && word != "i.e." && word != "vs." && !strings.HasSuffix(word, "..") {
			text = text[:from]
		}
	}
	return Shorten(text, limit)
}

// Shorten cuts text to limit bytes, at a word if it can.
func Shorten(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	cut := max(limit-len(ellipsis), 0)
	if space := strings.LastIndexByte(text[:cut+1], ' '); space > limit/2 {
		cut = space
	}
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return strings.TrimRight(text[:cut], " ,;:.") + ellipsis
}
