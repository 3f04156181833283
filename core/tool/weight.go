package tool

import "bytes"

const (
	// valueWeight is about what a JSON value takes once it is decoded, as an argument and in the copies of an argv.
	valueWeight = 128
	// maxWeight lets the heaviest request in, when little else is held, to be served or refused for what it is.
	maxWeight = 56 << 20
)

// Weight estimates the memory that JSON text takes while it is in use. A list of short strings takes many
// times its length.
func Weight(text []byte) int {
	weight := len(text)
	for len(text) > 0 && weight < maxWeight {
		between, rest, _ := bytes.Cut(text, []byte(`"`))
		weight += valueWeight * min(bytes.Count(between, []byte(",")), maxWeight/valueWeight)
		text = afterString(rest)
	}
	return min(weight, maxWeight)
}

// afterString returns what follows the closing quote of a string that text is inside of.
func afterString(text []byte) []byte {
	for {
		inside, rest, _ := bytes.Cut(text, []byte(`"`))
		backslashes := len(inside) - len(bytes.TrimRight(inside, `\`))
		if backslashes%2 == 0 {
			return rest
		}
		text = rest
	}
}
