package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// addMentions adds the switches that have no entry, yet are named in prose in a way that leaves no doubt:
// the opposite of a listed flag, as in "disable this with --no-crlf", and the help flag.
func (t *table) addMentions(text string) {
	listed := len(t.options)
	for {
		i := strings.Index(text, "--")
		if i < 0 {
			return
		}
		end := span(text, i, isNameByte)
		name := text[i:end]
		before := at(text, i-1)
		text = text[end:]
		if isNameByte(before) || t.has(name) || at(text, 0) == '=' || strings.HasPrefix(text, " <") {
			continue
		}
		if name == "--help" {
			t.add(spec.Option{Names: []string{name}, Value: spec.NoValue, Argument: spec.Argument{Description: "Show help."}})
			continue
		}
		if k, known := t.index[opposite(name)]; known && k < listed {
			t.addOpposite(name, &t.options[k])
		}
	}
}

// addOpposite lists a negation that the page spells out, so that it can be looked up like any other flag.
func (t *table) addOpposite(name string, of *spec.Option) {
	t.add(spec.Option{
		Names: []string{name}, Value: spec.NoValue, Inherited: of.Inherited,
		Argument: spec.Argument{Description: "Undo " + mainName(of) + "."},
	})
}

func opposite(name string) string {
	if stem, negative := strings.CutPrefix(name, "--no-"); negative {
		return "--" + stem
	}
	return "--no-" + name[2:]
}

// addParagraphFlags adds the flags that have a paragraph in place of an entry: "The -n flag causes ...".
// Such a flag counts only where its notation or its verb tells whether it takes a value.
func (t *table) addParagraphFlags(p *page) {
	for _, i := range p.prose {
		text, found := strings.CutPrefix(p.lines[i].text, "The -")
		if !found {
			continue
		}
		word, rest, found := strings.Cut(text, " flag ")
		name, placeholder, takesValue := strings.Cut("-"+word, "=")
		if !found || strings.Contains(word, " ") || !consistsOf(name, isNameByte) || !isSpelling(name) || t.has(name) {
			continue
		}
		option := spec.Option{Names: []string{name}, Value: spec.NoValue}
		if takesValue {
			option.Value = spec.RequiredValue
			option.Join = spec.JoinEquals
			option.Placeholder = placeholder
		} else if !startsWithAny(rest, "causes ", "instructs ", "prints ", "enables ", "disables ", "adds ") {
			continue
		}
		for next := i + 1; next < len(p.lines) && p.lines[next].text != "" && len(rest) < maxDescription; next++ {
			rest += " " + p.lines[next].text
		}
		option.Description = clip(firstSentence(rest))
		t.add(option)
	}
}
