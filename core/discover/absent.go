package discover

import (
	"slices"
	"strings"
)

// isAbsent reports whether the program, asked for a subcommand's help, said that it has no such command.
// A listing or a manual may name one that is not installed.
func (q *Query) isAbsent() bool {
	if len(q.Path) != 1 {
		return false
	}
	denial := "'" + q.Path[0] + "' is not a " + q.Name() + " command"
	return slices.ContainsFunc(q.Pages, func(page string) bool {
		firstLine, _, _ := strings.Cut(page, "\n")
		return strings.Contains(firstLine, denial)
	})
}
