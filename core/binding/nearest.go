package binding

import (
	"fmt"
	"slices"
	"strings"
)

func (t *Table) unknownKey(key string) error {
	bare := strings.TrimLeft(key, "-")
	keys := append([]string{t.layout.Args}, strings.Fields(t.layout.Stdin)...)
	for _, p := range t.properties {
		if slices.Contains(p.option.Names, "-"+bare) {
			keys = []string{p.key}
			break
		}
		keys = append(keys, p.key)
	}
	return fmt.Errorf("unknown key %.80q; the nearest is %q. A flag that has no key goes in %q", key, Nearest(bare, keys), t.layout.Args)
}

// Nearest returns the candidate that word was most likely meant to be. There must be one.
func Nearest(word string, candidates []string) string {
	fold := strings.NewReplacer("-", "", "_", "")
	word = strings.ToLower(fold.Replace(word[:min(len(word), maxName)]))
	best, least := "", 0
	for _, candidate := range candidates {
		folded := strings.ToLower(fold.Replace(candidate))
		cost := editDistance(word, folded)
		if len(word) > 2 && len(folded) > 2 && (strings.Contains(folded, word) || strings.Contains(word, folded)) {
			cost = min(cost, 2)
		}
		if best == "" || cost < least {
			best, least = candidate, cost
		}
	}
	return best
}

// IsSlip reports whether word is close enough to meant to be a slip of the keys.
func IsSlip(word, meant string) bool {
	return len(word) <= maxName && editDistance(strings.ToLower(word), meant) <= min(2, len(meant)/4)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
