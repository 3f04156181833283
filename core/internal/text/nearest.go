package text

import "strings"

// maxWord bounds what is compared: no name is longer.
const maxWord = 64

var separators = strings.NewReplacer("-", "", "_", "")

func fold(word string) string { return strings.ToLower(separators.Replace(word)) }

// NearMiss returns the candidate of which word is a misspelling or a slight shortening, if there is one.
// A candidate that adds a word, such as "no-" or "all-", means something else and is never returned.
func NearMiss(word string, candidates []string) (meant string, found bool) {
	if len(word) < 2 || len(word) > maxWord { // a letter in the other case is another flag
		return "", false
	}
	const noMiss = 3
	least := noMiss
	word = fold(word)
	for _, candidate := range candidates {
		folded := fold(candidate)
		cost := noMiss
		switch ending, shortened := strings.CutPrefix(strings.ToLower(candidate), word); {
		case word == folded:
			cost = 0
		case min(len(word), len(folded)) < 3:
		case editDistance(word, folded) == 1 || swapsNeighbours(word, folded):
			cost = 1
		case shortened && len(word) > len(ending) && !strings.ContainsAny(ending, "-_"):
			cost = 2
		case len(word) > 7 && word[:2] == folded[:2] && editDistance(word, folded) == 2:
			cost = 2
		}
		if cost < least {
			meant = candidate
			least = cost
		}
	}
	return meant, least < noMiss
}

func swapsNeighbours(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Nearest returns the candidate that word was most likely meant to be. There must be one.
func Nearest(word string, candidates []string) string {
	word = fold(word[:min(len(word), maxWord)])
	best := ""
	least := 0
	for _, candidate := range candidates {
		folded := fold(candidate)
		cost := editDistance(word, folded)
		if len(word) > 2 && len(folded) > 2 && (strings.Contains(folded, word) || strings.Contains(word, folded)) {
			cost = min(cost, 2)
		}
		if best == "" || cost < least {
			best = candidate
			least = cost
		}
	}
	return best
}

// IsSlip reports whether word is close enough to meant to be a slip of the keys.
func IsSlip(word, meant string) bool {
	return len(word) <= maxWord && editDistance(strings.ToLower(word), meant) <= min(2, len(meant)/4)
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
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
