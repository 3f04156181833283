package manpage

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// maxSynonyms bounds the spellings that prose may add.
const maxSynonyms = 64

// addSynonyms adds the spellings that have no entry, but a sentence such as "--gentle is a synonym of --slow".
func (d *document) addSynonyms(options []spec.Option, sections []section) {
	place := func(name string) int {
		return slices.IndexFunc(options, func(o spec.Option) bool { return slices.Contains(o.Names, name) })
	}
	pairs := d.synonymsIn(sections)
	for _, pair := range pairs[:min(len(pairs), maxSynonyms)] {
		known := place(pair.of)
		if known >= 0 && place(pair.name) < 0 && len(options[known].Names) < maxSpellings {
			options[known].Names = append(options[known].Names, pair.name)
		}
	}
}

type synonym struct{ name, of string }

func (d *document) synonymsIn(sections []section) (pairs []synonym) {
	const maxParagraph = 4000
	mayHold := func(line string) bool { return containsAny(line, "synonym ", "alias ") }
	for _, s := range sections {
		if isAside(s.title) {
			continue
		}
		for _, b := range s.blocks {
			if b.kind != prose || !slices.ContainsFunc(b.lines, mayHold) {
				continue
			}
			for sentence := range strings.SplitSeq(d.text(b, maxParagraph), ". ") {
				if pair, found := synonymOf(sentence); found {
					pairs = append(pairs, pair)
				}
			}
		}
	}
	return pairs
}

// synonymOf reads a sentence that says nothing but that one long flag is another.
func synonymOf(sentence string) (pair synonym, found bool) {
	name, rest := cutWord(strings.TrimSuffix(sentence, "."))
	for _, phrase := range []string{"is a synonym of ", "is a synonym for ", "is an alias of ", "is an alias for "} {
		if of, matches := strings.CutPrefix(rest, phrase); matches {
			return synonym{name, of}, isLong(name) && isName(name[2:])
		}
	}
	return synonym{}, false
}
