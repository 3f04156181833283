package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// markOverrides finds pairs of flags that are each said to override the other, so that the later
// one wins. Where only one is said to, it wins in any order.
func (t *table) markOverrides(p *page) {
	overridden := map[*spec.Option][]*spec.Option{}
	for i := range p.entries {
		e := &p.entries[i]
		others := t.overriddenIn(e.body)
		if len(others) == 0 {
			continue
		}
		if o := t.optionOf(e.flags[0].name); o != nil {
			overridden[o] = others
		}
	}
	for i := range t.options {
		o := &t.options[i]
		for _, other := range overridden[o] {
			isMutual := other != o && slices.Contains(overridden[other], o)
			if isMutual && len(o.OrderedWith) < spec.MaxOrderedWith {
				o.OrderedWith = append(o.OrderedWith, mainName(other))
			}
		}
	}
}

// overriddenIn returns the flags that are named between "overrides" and the end of its sentence.
func (t *table) overriddenIn(body []line) []*spec.Option {
	var found []*spec.Option
	inSentence := false
	for _, l := range body {
		if !inSentence && !strings.Contains(l.text, "verrides") {
			continue
		}
		for word := range strings.FieldsSeq(l.text) {
			inSentence = inSentence || word == "overrides" || word == "Overrides"
			if !inSentence {
				continue
			}
			name := strings.Trim(word[strings.LastIndexByte(word, '/')+1:], "`'\"(),.;")
			o := t.optionOf(name)
			if o != nil && len(found) < spec.MaxOrderedWith && !slices.Contains(found, o) {
				found = append(found, o)
			}
			inSentence = lastByte(word) != '.'
		}
	}
	return found
}
