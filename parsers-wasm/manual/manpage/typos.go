package manpage

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// respell corrects a long name that a manual has once, where it often has the same with one inner letter
// more or less.
func respell(commands []spec.Command, manual string) {
	const minName, minUses = 7, 3
	if len(commands) > maxGroup {
		return
	}
	var uses map[string]int
	for i := range commands {
		name := commands[i].Name
		if len(name) < minName || strings.Count(manual, name) != 1 {
			continue
		}
		if uses == nil {
			uses = countWords(manual)
		}
		var meant []string
		for word, count := range uses {
			if count >= minUses && (lacksInnerLetter(name, word) || lacksInnerLetter(word, name)) {
				meant = append(meant, word)
			}
		}
		if len(meant) == 1 {
			commands[i].Name = meant[0]
		}
	}
}

func countWords(text string) map[string]int {
	uses := map[string]int{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < 'a' || r > 'z' }) {
		uses[word]++
	}
	return uses
}

func lacksInnerLetter(short, long string) bool {
	if len(long) != len(short)+1 {
		return false
	}
	same := 0
	for same < len(short) && short[same] == long[same] {
		same++
	}
	return 0 < same && same < len(short) && short[same:] == long[same+1:]
}
