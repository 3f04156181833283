package argv

import (
	"sort"
	"strconv"
	"strings"
)

const maxName = 64

// symbolNames are the keys of flags such as -? and -#.
var symbolNames = map[string]string{
	"#": "hash", "?": "question", "@": "at", "!": "not", ".": "dot", ":": "colon", "%": "percent",
}

func keyOf(spelling string) string {
	word := strings.TrimLeft(spelling, "-")
	if name, ok := symbolNames[word]; ok {
		return name
	}
	return Name(strings.TrimRight(word, ",:="))
}

// Name makes text fit for a tool name or a property key in every client.
func Name(text string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, text)
	if name == "" {
		return "_"
	}
	return name[:min(len(name), maxName)]
}

// NameWithSuffix is Name for a name whose end must survive.
func NameWithSuffix(text, suffix string) string {
	name := Name(text)
	return name[:min(len(name), maxName-len(suffix))] + suffix
}

// Unique returns name, or name with a number if it is taken. Repeats of a name get -2, -3 and so on.
// The number of calls to taken grows with the logarithm of the number of repeats.
func Unique(name string, taken func(string) bool) string {
	if !taken(name) {
		return name
	}
	numbered := func(n int) string { return NameWithSuffix(name, "-"+strconv.Itoa(n)) }
	// Try small numbers one by one, and larger ones in growing strides, until one is free.
	const maxStride = 1 << 16
	first := 2
	free := 2
	for taken(numbered(free)) {
		first = free + 1
		free = first + min(free/8, maxStride)
	}
	// Then bisect the last stride. If all that it tries is taken, that gives free itself.
	offset := sort.Search(free-first, func(i int) bool { return !taken(numbered(first + i)) })
	return numbered(first + offset)
}
