package sdk

import (
	"strconv"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// writer spells a reply as encoding/json would read it. A test holds it to every field of the model.
type writer []byte

func encodeReply(reply Reply) []byte {
	w := new(make(writer, 0, 64<<10))
	w.object(func() {
		w.number("abi", reply.ABI)
		w.key("confidence")
		*w = strconv.AppendFloat(*w, reply.Confidence, 'g', -1, 64)
		w.text("format", reply.Format)
		w.key("command")
		w.command(&reply.Command)
	})
	return *w
}

func (w *writer) command(c *spec.Command) {
	w.object(func() {
		w.text("name", c.Name)
		w.texts("aliases", c.Aliases)
		w.text("summary", c.Summary)
		w.text("usage", c.Usage)
		w.list("options", len(c.Options), func(i int) { w.option(&c.Options[i]) })
		w.list("positionals", len(c.Positionals), func(i int) { w.positional(&c.Positionals[i]) })
		w.list("subcommands", len(c.Subcommands), func(i int) { w.command(&c.Subcommands[i]) })
		w.flag("operandsFirst", c.OperandsFirst)
		w.flag("optionsFirst", c.OptionsFirst)
		w.texts("fullHelp", c.FullHelp)
		w.list("moreHelp", len(c.MoreHelp), func(i int) { w.pointer(&c.MoreHelp[i]) })
	})
}

func (w *writer) pointer(p *spec.Pointer) {
	w.object(func() {
		w.texts("args", p.Args)
		w.text("lists", string(p.Lists))
	})
}

func (w *writer) option(o *spec.Option) {
	w.object(func() {
		w.texts("names", o.Names)
		w.text("value", string(o.Value))
		w.number("count", o.Count)
		w.flag("variadic", o.Variadic)
		w.flag("greedy", o.Greedy)
		w.flag("repeat", o.Repeat)
		w.flag("required", o.Required)
		w.text("join", string(o.Join))
		w.text("negation", o.Negation)
		w.flag("inherited", o.Inherited)
		w.flag("leading", o.Leading)
		w.text("role", string(o.Role))
		w.text("terminator", o.Terminator)
		w.texts("orderedWith", o.OrderedWith)
		w.argument(&o.Argument)
	})
}

func (w *writer) positional(p *spec.Positional) {
	w.object(func() {
		w.flag("required", p.Required)
		w.flag("repeat", p.Repeat)
		w.argument(&p.Argument)
	})
}

func (w *writer) argument(a *spec.Argument) {
	w.text("placeholder", a.Placeholder)
	w.text("type", string(a.Type))
	w.texts("choices", a.Choices)
	w.flag("exhaustive", a.Exhaustive)
	w.text("default", a.Default)
	w.text("description", a.Description)
}

func (w *writer) object(members func()) {
	*w = append(*w, '{')
	members()
	*w = append(*w, '}')
}

func (w *writer) key(key string) {
	if (*w)[len(*w)-1] != '{' {
		*w = append(*w, ',')
	}
	*w = append(append(append(*w, '"'), key...), '"', ':')
}

func (w *writer) list(key string, length int, item func(i int)) {
	if length == 0 {
		return
	}
	w.key(key)
	*w = append(*w, '[')
	for i := range length {
		if i > 0 {
			*w = append(*w, ',')
		}
		item(i)
	}
	*w = append(*w, ']')
}

func (w *writer) texts(key string, values []string) {
	w.list(key, len(values), func(i int) { w.quote(values[i]) })
}

func (w *writer) text(key, value string) {
	if value != "" {
		w.key(key)
		w.quote(value)
	}
}

func (w *writer) flag(key string, set bool) {
	if set {
		w.key(key)
		*w = append(*w, "true"...)
	}
}

func (w *writer) number(key string, value int) {
	if value != 0 {
		w.key(key)
		*w = strconv.AppendInt(*w, int64(value), 10)
	}
}

func (w *writer) quote(text string) {
	const hex = "0123456789abcdef"
	out := append(*w, '"')
	start := 0
	for i := nextToEscape(text, 0); i < len(text); i = nextToEscape(text, start) {
		out = append(append(out, text[start:i]...), '\\', 'u', '0', '0', hex[text[i]>>4], hex[text[i]&15])
		start = i + 1
	}
	*w = append(append(out, text[start:]...), '"')
}

// nextToEscape returns the length of text if no byte needs an escape. It looks at eight at a time.
func nextToEscape(text string, from int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; from+8 <= len(text); from += 8 {
		b := text[from : from+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte that is less than what is taken from it gains its top bit.
		borrows := (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)
		if borrows&^word&tops != 0 {
			break
		}
	}
	for ; from < len(text); from++ {
		if b := text[from]; b < ' ' || b == '"' || b == '\\' {
			break
		}
	}
	return from
}
